format: 1
name: New entries in feeds
description: Tells you of each new entry in news, blog or podcast feeds, once.
nodes:
  - name: Time to check
    type: schedule
    with:
      every: 30 minutes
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
      first_run: skip
      group: input.feed
      collection: only-new-entries
    next: Tell me
  - name: Tell me
    type: notify
    with:
      to: inbox
      title: '{{ input.title }}'
      message: '{{ input.link }}'
