format: 1
name: Price dropped
description: Tells you when the price on a shop's page goes down. The first run only remembers the price.
nodes:
  - name: Time to check
    type: schedule
    with:
      every: 6 hours
    next: Fetch the page
  - name: Fetch the page
    type: http
    with:
      url: https://example.com/kettle
    next: Take the price
  - name: Take the price
    type: extract
    with:
      fields:
        price:
          selector: '[itemprop=price], .price, #price'
          type: price
    next: Has it moved
  - name: Has it moved
    type: changed
    with:
      value: input.price
      by: 0.01
      collection: has-it-moved
    next: Only drops
  - name: Only drops
    type: filter
    with:
      condition: input.change.diff < 0
    next: Tell me
  - name: Tell me
    type: notify
    with:
      to: inbox
      title: The price dropped from {{ input.change.previous }} to {{ input.change.current }}
      message: https://example.com/kettle
