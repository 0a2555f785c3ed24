title: A rate limit
description: A webhook that passes messages on, and answers 429 to a caller who sends too many.
icon: gauge
category: Webhooks
rank: 14
blanks:
  - {name: allow, label: Requests allowed, kind: number, default: "10"}
  - {name: period, label: In every, help: "Such as 30 seconds or 1 hour.", default: 1 minute}
  - name: caller
    label: Parameter that names the caller
    help: As in ?user=ada. Each caller has a limit of their own, and those without a name share one.
    default: user
  - {name: to, label: Tell me in, kind: notify, default: inbox}
---
format: 1
name: Rate limit
nodes:
  - {name: Request, type: webhook, next: Within the limit}
  - name: Within the limit
    type: cooldown
    with:
      key: 'input.query[<<caller>>] || "anyone"'
      allow: <<allow>>
      seconds: <<period>>
      release_on_failure: true
    next: {pass: Pass it on, held: Refuse}
  - name: Pass it on
    type: notify
    note: Put your own work here.
    with: {to: <<to>>, title: A message arrived, message: "{{ input.body }}"}
    next: Accept
  - {name: Accept, type: set, with: {fields: {accepted: true}}}
  - {name: Refuse, type: respond, with: {status: 429, body: {error: Too many requests. Try again later.}}}
