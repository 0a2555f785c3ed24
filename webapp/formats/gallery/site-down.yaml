title: A site is down, and is back
description: Tells you once when a site stops answering, and once when it is back.
icon: activity
category: Watch
rank: 4
blanks:
  - {name: url, label: Site, placeholder: "https://example.com"}
  - {name: every, label: Check every, help: "Such as 15 minutes, 2 hours or 1 day.", default: 5 minutes}
  - {name: confirm, label: Checks in a row, help: More than 1 ignores a blip., kind: number, default: "2"}
  - {name: to, label: Tell me in, kind: notify, default: inbox}
---
format: 1
name: Site down
nodes:
  - {name: Time to check, type: schedule, with: {every: <<every>>}, next: Call the site}
  - name: Call the site
    type: http
    note: A site that gives no answer at all leaves by the error port.
    with: {url: <<url>>, full: true, retries: 0}
    next: {success: Is it down, error: Is it down}
  - name: Is it down
    type: alert
    with: {condition: "input.error || input.status >= 400", confirm: <<confirm>>}
    next: {raised: Say it is down, recovered: Say it is back}
  - name: Say it is down
    type: notify
    with:
      to: <<to>>
      title: <<url>> is down
      message: '{{ input.error ?? "It answers with status " + input.status + "." }}'
  - name: Say it is back
    type: notify
    with:
      to: <<to>>
      title: <<url>> is back
      message: 'It had been down since {{ formatDate(input.since, "D MMM, HH:mm") }}.'
