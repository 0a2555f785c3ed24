title: Watch a page behind a login
description: Tells you when something changes on a page that needs a sign-in. Sign in once, under Settings → Instances.
icon: key-round
category: Browser
rank: 21
blanks:
  - {name: page, label: Page, placeholder: "https://example.com/account"}
  - name: target
    label: What to watch
    help: Its label, or a CSS selector. You can also pick it on a picture of the page, in the Read node.
    placeholder: Balance
  - {name: every, label: Look every, help: "Such as 15m or 2h.", default: 1h}
  - {name: to, label: Tell me at, kind: notify, default: inbox}
---
format: 1
name: Watch a page behind a login
nodes:
  - {name: Regularly, type: schedule, with: {every: <<every>>}, next: Open}
  - {name: Open, type: open-page, with: {url: <<page>>}, next: Read}
  - name: Read
    type: read-text
    note: If the site signs you out, this fails, so its sign-in page is never taken for a change.
    with: {target: <<target>>}
    next: Changed
  - {name: Changed, type: changed, with: {value: input.value}, next: Tell me}
  - name: Tell me
    type: notify
    with:
      to: <<to>>
      title: "{{ outputs.open.title || 'The page' }} changed"
      message: "Now: {{ input.change.current }}\nBefore: {{ input.change.previous }}\n{{ outputs.open.url }}"
