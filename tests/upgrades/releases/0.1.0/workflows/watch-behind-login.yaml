format: 1
name: Watch a page behind a login
description: Tells you when something changes on a page that needs a sign-in. Sign in once, under Settings → Instances.
nodes:
  - name: Regularly
    type: schedule
    with:
      every: 1h
    next: Open
  - name: Open
    type: open-page
    with:
      url: https://example.com/account
    next: Read
  - name: Read
    type: read-text
    note: If the site signs you out, this fails, so its sign-in page is never taken for a change.
    with:
      target: Balance
    next: Changed
  - name: Changed
    type: changed
    with:
      value: input.value
      collection: changed
    next: Tell me
  - name: Tell me
    type: notify
    with:
      to: inbox
      title: "{{ outputs.open.title || 'The page' }} changed"
      message: |-
        Now: {{ input.change.current }}
        Before: {{ input.change.previous }}
        {{ outputs.open.url }}
