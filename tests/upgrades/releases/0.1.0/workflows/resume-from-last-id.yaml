format: 1
name: Resume from the last ID
description: Adds to a CSV the records whose number is higher than any before, and remembers that number.
nodes:
  - name: Time to check
    type: schedule
    with:
      every: 15 minutes
    next: Last seen
  - name: Last seen
    type: data-store
    with:
      operation: get
      key: last-seen-id
    next: Fetch the records
  - name: Fetch the records
    type: http
    with:
      url: https://example.com/api/orders
      list: response
    next: Only newer ones
  - name: Only newer ones
    type: filter
    note: BigInt reads a number of any length, also from text, and fails if there is none.
    with:
      condition: BigInt(input.id) > (outputs.lastSeen.value ?? -1)
    next: Oldest first
  - name: Oldest first
    type: sort
    with:
      by: BigInt(input.id)
    next: Add to the CSV
  - name: Add to the CSV
    type: write-file
    with:
      path: ~/Documents/records.csv
      mode: append
    next: Resume here
  - name: Resume here
    type: data-store
    once: true
    with:
      operation: set
      key: last-seen-id
      value: '{{ items.at(-1).id }}'
