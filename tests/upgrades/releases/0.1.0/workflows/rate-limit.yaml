format: 1
name: Rate limit
description: A webhook that passes messages on, and answers 429 to a caller who sends too many.
nodes:
  - name: Request
    type: webhook
    next: Within the limit
  - name: Within the limit
    type: cooldown
    with:
      key: input.query.user || "anyone"
      allow: 10
      seconds: 1 minute
      release_on_failure: true
      collection: within-the-limit
    next:
      pass: Pass it on
      held: Refuse
  - name: Pass it on
    type: notify
    note: Put your own work here.
    with:
      to: inbox
      title: A message arrived
      message: '{{ input.body }}'
    next: Accept
  - name: Accept
    type: set
    with:
      fields:
        accepted: true
  - name: Refuse
    type: respond
    with:
      status: 429
      body:
        error: Too many requests. Try again later.
