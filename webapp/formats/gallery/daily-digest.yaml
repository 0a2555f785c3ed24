title: A daily digest
description: Collects the new entries of feeds all day, and sends them as one message.
icon: newspaper
category: Watch
rank: 5
blanks:
  - name: feeds
    label: Feeds
    kind: lines
    help: One address on each line. That of a site which has a feed will do.
    placeholder: https://example.com/feed.xml
  - {name: at, label: Send it at, default: "08:00"}
  - {name: to, label: Tell me in, kind: notify, default: inbox}
---
format: 1
name: Daily digest
nodes:
  - {name: Time to send, type: schedule, with: {at: <<at>>}, next: [Read the feeds, Take the digest]}
  - name: Time to collect
    type: schedule
    note: A busy feed drops its older entries within a day.
    with: {every: 1 hour}
    next: Read the feeds
  - {name: Read the feeds, type: feed, with: {url: <<feeds>>}, next: Only new entries}
  - {name: Only new entries, type: remove-duplicates, with: {key: "[input.feed, input.id]"}, next: Add to the digest}
  - {name: Add to the digest, type: digest, with: {operation: add, line: "• {{ input.title }} {{ input.link }}"}}
  - {name: Take the digest, type: digest, with: {operation: release}, next: Send it}
  - name: Send it
    type: notify
    with: {to: <<to>>, title: "Your digest: {{ input.count }} new", message: "{{ input.text }}"}
