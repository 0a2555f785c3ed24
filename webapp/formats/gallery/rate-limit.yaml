title: A rate limit
description: A webhook that counts each caller's requests, and answers 429 to those that come too often.
icon: gauge
category: Webhooks
rank: 14
blanks:
  - {name: allow, label: Requests allowed, kind: number, default: "10"}
  - {name: window, label: In every, help: "Such as 30s, 1m or 1h.", default: 1m}
---
format: 1
name: Rate limit
nodes:
  - {name: Request, type: webhook, next: Count}
  - {name: Count, type: data-store, with: {operation: increment, key: calls, ttl: <<window>>}, next: Within}
  - {name: Within, type: filter, with: {condition: "input.value <= <<allow>>"}}
