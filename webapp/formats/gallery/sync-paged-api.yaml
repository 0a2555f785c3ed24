title: Sync a paged API into a CSV
description: Adds the records of an API to a CSV, page after page, and carries on from its cursor the next time.
icon: refresh-cw
category: Files and data
rank: 6
blanks:
  - {name: url, label: API address, placeholder: "https://example.com/api/orders"}
  - {name: path, label: CSV file, default: ~/Documents/synced.csv}
  - {name: list, label: Field with the records, help: "Dots lead inside, as in data.orders.", default: items}
  - {name: id, label: Field with a record's ID, default: id}
  - {name: next, label: Field with the next cursor, default: next}
  - {name: parameter, label: Parameter that takes the cursor, default: cursor}
  - {name: every, label: Sync every, help: "Such as 15 minutes, 2 hours or 1 day.", default: 1 hour}
---
format: 1
name: Sync a paged API
nodes:
  - {name: Time to sync, type: schedule, with: {every: <<every>>}, next: Last cursor}
  - {name: Last cursor, type: data-store, with: {operation: get, key: cursor}, next: Fetch the pages}
  - name: Fetch the pages
    type: http
    note: A longer backlog is worked off over several runs.
    with:
      url: <<url>>
      query: {<<parameter>>: "{{ input.value }}"}
      next_page: "response.<<list>>?.length && {<<parameter>>: response.<<next>>}"
      max_pages: 200
    next: [Each record, Pages with a cursor]
  - {name: Each record, type: split, with: {list: input.<<list>>}, next: Only new records}
  - name: Only new records
    type: remove-duplicates
    note: The last page has no cursor of its own, so the next run reads it again.
    with: {key: input.<<id>>}
    next: Add to the CSV
  - {name: Add to the CSV, type: write-file, with: {path: <<path>>, mode: append}, next: {error: Keep the old cursor}}
  - {name: Keep the old cursor, type: stop, with: {status: failure, message: "{{ input.error }}"}}
  - {name: Pages with a cursor, type: filter, with: {condition: input.<<next>>}, next: Save the cursor}
  - {name: Save the cursor, type: data-store, with: {operation: set, key: cursor, value: "{{ input.<<next>> }}"}}
