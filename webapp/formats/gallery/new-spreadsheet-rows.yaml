title: New rows in a spreadsheet
description: Tells you of each row that is added to a CSV or Excel file. The first run only remembers the rows.
icon: sheet
category: Files and data
rank: 7
blanks:
  - {name: path, label: Spreadsheet, placeholder: ~/Documents/orders.xlsx}
  - name: column
    label: Column that tells rows apart
    help: Without one, a row that is edited counts as new.
    optional: true
    placeholder: Order number
  - {name: every, label: Check every, help: "Such as 15 minutes, 2 hours or 1 day.", default: 5 minutes}
  - {name: to, label: Tell me in, kind: notify, default: inbox}
---
format: 1
name: New rows in a spreadsheet
nodes:
  - {name: Time to check, type: schedule, with: {every: <<every>>}, next: Read the rows}
  - {name: Read the rows, type: read-file, with: {path: <<path>>}, next: Skip unfinished rows}
  - name: Skip unfinished rows
    type: filter
    with: {condition: 'input[<<column>>] !== "" && input[<<column>>] !== null'}
    next: Only new rows
  - {name: Only new rows, type: remove-duplicates, with: {key: "input[<<column>>]", first_run: skip}, next: Tell me}
  - name: Tell me
    type: notify
    with:
      to: <<to>>
      title: A new row
      message: '{{ Object.entries(input).map(([column, cell]) => column + ": " + (cell ?? "")).join("\n") }}'
