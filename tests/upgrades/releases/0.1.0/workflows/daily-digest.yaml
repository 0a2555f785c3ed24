format: 1
name: Daily digest
description: Collects the new entries of feeds all day, and sends them as one message.
nodes:
  - name: Time to send
    type: schedule
    with:
      at: 08:00
    next:
      - Read the feeds
      - Take the digest
  - name: Time to collect
    type: schedule
    note: A busy feed drops its older entries within a day.
    with:
      every: 1 hour
    next: Read the feeds
  - name: Read the feeds
    type: feed
    with:
      url:
        - https://example.com/feed.xml
    next: Only new entries
  - name: Only new entries
    type: remove-duplicates
    with:
      key: '[input.feed, input.id]'
      collection: only-new-entries
    next: Add to the digest
  - name: Add to the digest
    type: digest
    with:
      operation: add
      line: • {{ input.title }} {{ input.link }}
  - name: Take the digest
    type: digest
    with:
      operation: release
    next: Send it
  - name: Send it
    type: notify
    with:
      to: inbox
      title: 'Your digest: {{ input.count }} new'
      message: '{{ input.text }}'
