format: 1
name: Site down
description: Tells you once when a site stops answering, and once when it is back.
nodes:
  - name: Time to check
    type: schedule
    with:
      every: 5 minutes
    next: Call the site
  - name: Call the site
    type: http
    note: A site that gives no answer at all leaves by the error port.
    with:
      url: https://example.com
      full: true
      retries: 0
    next:
      success: Is it down
      error: Is it down
  - name: Is it down
    type: alert
    with:
      condition: input.error || input.status >= 400
      confirm: 2
      collection: is-it-down
    next:
      raised: Say it is down
      recovered: Say it is back
  - name: Say it is down
    type: notify
    with:
      to: inbox
      title: https://example.com is down
      message: '{{ input.error ?? "It answers with status " + input.status + "." }}'
  - name: Say it is back
    type: notify
    with:
      to: inbox
      title: https://example.com is back
      message: It had been down since {{ formatDate(input.since, "D MMM, HH:mm") }}.
