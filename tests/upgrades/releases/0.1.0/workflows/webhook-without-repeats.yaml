format: 1
name: Webhook without repeats
description: Takes events from another program, and acts on each once, however often it is sent.
nodes:
  - name: An event arrives
    type: webhook
    with:
      method: POST
    next: Is it new
  - name: Is it new
    type: remove-duplicates
    with:
      key: input.body
      keep_days: 30
      collection: is-it-new
    next:
      new: Tell me
      seen: Answer that it is a repeat
  - name: Tell me
    type: notify
    note: Put your own work here. If it fails, the caller gets 500 and may send the event again.
    with:
      to: inbox
      title: A new event
      message: '{{ input.body }}'
    next: Answer that it is done
  - name: Answer that it is done
    type: set
    with:
      fields:
        repeat: false
  - name: Answer that it is a repeat
    type: set
    with:
      fields:
        repeat: true
