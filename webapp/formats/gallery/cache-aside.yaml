title: Cache-aside
description: A webhook that answers from memory, and asks a slow service only for what it does not have.
icon: database-zap
category: Webhooks
rank: 13
blanks:
  - name: url
    label: Service to ask
    help: It is given the caller's query, and each query has an answer of its own.
    placeholder: https://example.com/api/rates
  - {name: ttl, label: Keep an answer for, help: "Such as 30 seconds or 1 day.", default: 10 minutes}
---
format: 1
name: Cache-aside
nodes:
  - {name: Request, type: webhook, with: {method: GET}, next: Look in the cache}
  - name: Look in the cache
    type: data-store
    with: {operation: get, collection: cache, key: "{{ outputs.request.query }}"}
    next: Is it there
  - {name: Is it there, type: if, with: {condition: input.found}, next: {then: Answer, else: Ask the service}}
  - name: Ask the service
    type: http
    with: {url: <<url>>, query: "{{ outputs.request.query }}", full: true}
    next: Did it work
  - name: Did it work
    type: if
    with: {condition: input.status < 400}
    next: {then: Keep the answer, else: Keep no error}
  - name: Keep the answer
    type: data-store
    with:
      operation: set
      collection: cache
      key: "{{ outputs.request.query }}"
      value: "{{ input.body }}"
      ttl: <<ttl>>
    next: Answer
  - {name: Answer, type: respond, with: {body: "{{ input.value }}"}}
  - {name: Keep no error, type: stop, with: {status: failure, message: "The service answered {{ input.status }}."}}
