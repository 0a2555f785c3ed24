title: Each new file in a folder, once
description: Tells you of each file in a folder, once it is complete, also if it came while Scrubjay was closed.
icon: folder-input
category: Files and data
rank: 8
blanks:
  - {name: folder, label: Folder, help: The files that are in it now count as new., placeholder: ~/Documents/Scans}
  - {name: pattern, label: Files named, help: "Such as *.pdf, or * for all.", default: "*"}
  - {name: move_to, label: Then move them to, optional: true, placeholder: Done}
  - {name: to, label: Tell me in, kind: notify, default: inbox}
---
format: 1
name: New files in a folder
nodes:
  - name: A file arrives
    type: folder
    with: {path: <<folder>>, pattern: <<pattern>>, move_to: <<move_to>>}
    next: Tell me
  - {name: Tell me, type: notify, with: {to: <<to>>, title: "New file: {{ input.name }}", message: "{{ input.path }}"}}
