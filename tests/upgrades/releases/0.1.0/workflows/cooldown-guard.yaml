format: 1
name: Cooldown guard
description: However often it is started, it does its work at most once in a while. Run it twice to see.
nodes:
  - name: Time to try
    type: schedule
    with:
      every: 5 minutes
    next: Too soon
  - name: Too soon
    type: cooldown
    note: It remembers before the work, so that not even a crash can have the work done twice.
    with:
      seconds: 1 hour
      collection: too-soon
    next:
      pass: Do the work
      held: Done already
  - name: Do the work
    type: notify
    note: Put your own work here.
    with:
      to: inbox
      title: The work is done
      message: 'Tries skipped since the last time: {{ input.heldBack }}'
  - name: Done already
    type: stop
    with:
      message: It was done a short while ago, so this run skipped it.
