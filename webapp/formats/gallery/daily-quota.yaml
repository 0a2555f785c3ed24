title: Stop after N calls a day
description: Calls a service again and again, and rests until midnight once the day's allowance is used up.
icon: calendar-x
category: Memory patterns
rank: 10
blanks:
  - {name: url, label: Address to call, placeholder: "https://example.com/api/weather"}
  - {name: allow, label: Calls a day, kind: number, default: "100"}
  - {name: every, label: Call every, help: "Such as 15 minutes, 2 hours or 1 day.", default: 5 minutes}
---
format: 1
name: Daily allowance
nodes:
  - {name: Time to call, type: schedule, with: {every: <<every>>}, next: Any calls left today}
  - name: Any calls left today
    type: cooldown
    with: {per: day, allow: <<allow>>}
    next: {pass: Call the service, held: Enough for today}
  - name: Call the service
    type: http
    note: A call that fails counts too, as it does for the service. So it is not retried.
    with: {url: <<url>>, retries: 0}
  - {name: Enough for today, type: stop, with: {message: Today's calls are used up.}}
