title: A page's text changed
description: Tells you which lines of a web page were added or removed. The first run only remembers the page.
icon: file-diff
category: Watch
rank: 2
blanks:
  - {name: url, label: Page, placeholder: "https://example.com/opening-hours"}
  - {name: selector, label: Part to watch, help: "A CSS selector, such as main. body is the whole page.", default: body}
  - name: ignore
    label: Ignore lines that contain
    kind: lines
    optional: true
    placeholder: Last updated
  - {name: every, label: Check every, help: "Such as 15 minutes, 2 hours or 1 day.", default: 1 hour}
  - {name: to, label: Tell me in, kind: notify, default: inbox}
---
format: 1
name: Page changed
nodes:
  - {name: Time to check, type: schedule, with: {every: <<every>>}, next: Fetch the page}
  - {name: Fetch the page, type: http, with: {url: <<url>>}, next: Take its text}
  - name: Take its text
    type: extract
    with: {fields: {text: {selector: <<selector>>}}}
    next: Has it changed
  - {name: Has it changed, type: changed, with: {value: input.text, ignore: <<ignore>>}, next: Tell me}
  - name: Tell me
    type: notify
    with:
      to: <<to>>
      title: The page changed
      message: |-
        <<url>>

        {{ input.change.diff.removed.map(line => "− " + line + "\n").join("") }}{{ input.change.diff.added.map(line => "+ " + line).join("\n") }}
