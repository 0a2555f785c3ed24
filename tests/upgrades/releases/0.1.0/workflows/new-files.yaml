format: 1
name: New files in a folder
description: Tells you of each file in a folder, once it is complete, also if it came while Scrubjay was closed.
nodes:
  - name: A file arrives
    type: folder
    with:
      path: ~/Documents/Scans
      pattern: '*'
    next: Tell me
  - name: Tell me
    type: notify
    with:
      to: inbox
      title: 'New file: {{ input.name }}'
      message: '{{ input.path }}'
