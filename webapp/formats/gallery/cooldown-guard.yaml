title: The cooldown guard
description: However often it is started, it does its work at most once in a while. Run it twice to see.
icon: timer
category: Memory patterns
rank: 12
blanks:
  - {name: cooldown, label: At most once in, help: "Such as 10 minutes or 26 hours.", default: 1 hour}
  - {name: every, label: Try every, help: "Such as 15 minutes, 2 hours or 1 day.", default: 5 minutes}
  - {name: to, label: Tell me in, kind: notify, default: inbox}
---
format: 1
name: Cooldown guard
nodes:
  - {name: Time to try, type: schedule, with: {every: <<every>>}, next: Too soon}
  - name: Too soon
    type: cooldown
    note: It remembers before the work, so that not even a crash can have the work done twice.
    with: {seconds: <<cooldown>>}
    next: {pass: Do the work, held: Done already}
  - name: Do the work
    type: notify
    note: Put your own work here.
    with: {to: <<to>>, title: The work is done, message: "Tries skipped since the last time: {{ input.heldBack }}"}
  - {name: Done already, type: stop, with: {message: "It was done a short while ago, so this run skipped it."}}
