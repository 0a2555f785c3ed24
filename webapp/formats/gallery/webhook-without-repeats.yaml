title: A webhook that ignores repeats
description: Takes events from another program, and acts on each once, however often it is sent.
icon: webhook
category: Webhooks
rank: 9
blanks:
  - name: id
    label: Field with the event's ID
    help: Without one, events that are the same in every field are repeats.
    optional: true
    placeholder: id
  - {name: to, label: Tell me in, kind: notify, default: inbox}
---
format: 1
name: Webhook without repeats
nodes:
  - {name: An event arrives, type: webhook, with: {method: POST}, next: Is it new}
  - name: Is it new
    type: remove-duplicates
    with: {key: input.body.<<id>>, keep_days: 30}
    next: {new: Tell me, seen: Answer that it is a repeat}
  - name: Tell me
    type: notify
    note: Put your own work here. If it fails, the caller gets 500 and may send the event again.
    with: {to: <<to>>, title: A new event, message: "{{ input.body }}"}
    next: Answer that it is done
  - {name: Answer that it is done, type: set, with: {fields: {repeat: false}}}
  - {name: Answer that it is a repeat, type: set, with: {fields: {repeat: true}}}
