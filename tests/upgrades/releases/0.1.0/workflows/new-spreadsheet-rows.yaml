format: 1
name: New rows in a spreadsheet
description: Tells you of each row that is added to a CSV or Excel file. The first run only remembers the rows.
nodes:
  - name: Time to check
    type: schedule
    with:
      every: 5 minutes
    next: Read the rows
  - name: Read the rows
    type: read-file
    with:
      path: ~/Documents/orders.xlsx
    next: Skip unfinished rows
  - name: Skip unfinished rows
    type: filter
    with:
      condition: input !== "" && input !== null
    next: Only new rows
  - name: Only new rows
    type: remove-duplicates
    with:
      key: input
      first_run: skip
      collection: only-new-rows
    next: Tell me
  - name: Tell me
    type: notify
    with:
      to: inbox
      title: A new row
      message: '{{ Object.entries(input).map(([column, cell]) => column + ": " + (cell ?? "")).join("\n") }}'
