title: New entries in feeds
description: Tells you of each new entry in news, blog or podcast feeds, once.
icon: rss
category: Watch
rank: 1
blanks:
  - name: feeds
    label: Feeds
    kind: lines
    help: One address on each line. That of a site which has a feed will do.
    placeholder: https://example.com/feed.xml
  - {name: every, label: Check every, help: "Such as 15 minutes, 2 hours or 1 day.", default: 30 minutes}
  - {name: to, label: Tell me in, kind: notify, default: inbox}
  - name: first_run
    label: Entries that are there already
    kind: choice
    choices: {skip: Leave them out, pass: Tell me of those too}
    default: skip
---
format: 1
name: New entries in feeds
nodes:
  - {name: Time to check, type: schedule, with: {every: <<every>>}, next: Read the feeds}
  - {name: Read the feeds, type: feed, with: {url: <<feeds>>}, next: Only new entries}
  - name: Only new entries
    type: remove-duplicates
    with: {key: "[input.feed, input.id]", first_run: <<first_run>>, group: input.feed}
    next: Tell me
  - {name: Tell me, type: notify, with: {to: <<to>>, title: "{{ input.title }}", message: "{{ input.link }}"}}
