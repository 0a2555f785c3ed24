title: Resume from the last seen ID
description: Adds to a CSV the records whose number is higher than any before, and remembers that number.
icon: bookmark
category: Memory patterns
rank: 11
blanks:
  - {name: url, label: API address, placeholder: "https://example.com/api/orders"}
  - {name: path, label: CSV file, default: ~/Documents/records.csv}
  - {name: id, label: Field with a record's number, default: id}
  - name: list
    label: Field with the records
    help: Leave it blank if the answer is itself a list.
    optional: true
    placeholder: orders
  - {name: every, label: Check every, help: "Such as 15 minutes, 2 hours or 1 day.", default: 15 minutes}
---
format: 1
name: Resume from the last ID
nodes:
  - {name: Time to check, type: schedule, with: {every: <<every>>}, next: Last seen}
  - {name: Last seen, type: data-store, with: {operation: get, key: last-seen-id}, next: Fetch the records}
  - {name: Fetch the records, type: http, with: {url: <<url>>, list: response.<<list>>}, next: Only newer ones}
  - name: Only newer ones
    type: filter
    note: BigInt reads a number of any length, also from text, and fails if there is none.
    with: {condition: "BigInt(input.<<id>>) > (outputs.lastSeen.value ?? -1)"}
    next: Oldest first
  - {name: Oldest first, type: sort, with: {by: BigInt(input.<<id>>)}, next: Add to the CSV}
  - {name: Add to the CSV, type: write-file, with: {path: <<path>>, mode: append}, next: Resume here}
  - name: Resume here
    type: data-store
    once: true
    with: {operation: set, key: last-seen-id, value: "{{ items.at(-1).<<id>> }}"}
