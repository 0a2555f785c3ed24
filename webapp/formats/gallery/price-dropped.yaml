title: A price dropped
description: Tells you when the price on a shop's page goes down. The first run only remembers the price.
icon: trending-down
category: Watch
rank: 3
blanks:
  - {name: url, label: Product page, placeholder: "https://example.com/kettle"}
  - name: selector
    label: Where the price is
    help: A CSS selector. The one given here fits many shops.
    default: "[itemprop=price], .price, #price"
  - {name: by, label: Smallest drop to tell of, kind: number, default: "0.01"}
  - {name: every, label: Check every, help: "Such as 15 minutes, 2 hours or 1 day.", default: 6 hours}
  - {name: to, label: Tell me in, kind: notify, default: inbox}
---
format: 1
name: Price dropped
nodes:
  - {name: Time to check, type: schedule, with: {every: <<every>>}, next: Fetch the page}
  - {name: Fetch the page, type: http, with: {url: <<url>>}, next: Take the price}
  - name: Take the price
    type: extract
    with: {fields: {price: {selector: <<selector>>, type: price}}}
    next: Has it moved
  - {name: Has it moved, type: changed, with: {value: input.price, by: <<by>>}, next: Only drops}
  - {name: Only drops, type: filter, with: {condition: input.change.diff < 0}, next: Tell me}
  - name: Tell me
    type: notify
    with:
      to: <<to>>
      title: "The price dropped from {{ input.change.previous }} to {{ input.change.current }}"
      message: <<url>>
