format: 1
name: Sync a paged API
description: Adds the records of an API to a CSV, page after page, and carries on from its cursor the next time.
nodes:
  - name: Time to sync
    type: schedule
    with:
      every: 1 hour
    next: Last cursor
  - name: Last cursor
    type: data-store
    with:
      operation: get
      key: cursor
    next: Fetch the pages
  - name: Fetch the pages
    type: http
    note: A longer backlog is worked off over several runs.
    with:
      url: https://example.com/api/orders
      query:
        cursor: '{{ input.value }}'
      next_page: 'response.items?.length && {"cursor": response.next}'
      max_pages: 200
    next:
      - Each record
      - Pages with a cursor
  - name: Each record
    type: split
    with:
      list: input.items
    next: Only new records
  - name: Only new records
    type: remove-duplicates
    note: The last page has no cursor of its own, so the next run reads it again.
    with:
      key: input.id
      collection: only-new-records
    next: Add to the CSV
  - name: Add to the CSV
    type: write-file
    with:
      path: ~/Documents/synced.csv
      mode: append
    next:
      error: Keep the old cursor
  - name: Keep the old cursor
    type: stop
    with:
      status: failure
      message: '{{ input.error }}'
  - name: Pages with a cursor
    type: filter
    with:
      condition: input.next
    next: Save the cursor
  - name: Save the cursor
    type: data-store
    with:
      operation: set
      key: cursor
      value: '{{ input.next }}'
