format: 1
name: Page changed
description: Tells you which lines of a web page were added or removed. The first run only remembers the page.
nodes:
  - name: Time to check
    type: schedule
    with:
      every: 1 hour
    next: Fetch the page
  - name: Fetch the page
    type: http
    with:
      url: https://example.com/opening-hours
    next: Take its text
  - name: Take its text
    type: extract
    with:
      fields:
        text:
          selector: body
    next: Has it changed
  - name: Has it changed
    type: changed
    with:
      value: input.text
      collection: has-it-changed
    next: Tell me
  - name: Tell me
    type: notify
    with:
      to: inbox
      title: The page changed
      message: |-
        https://example.com/opening-hours

        {{ input.change.diff.removed.map(line => "− " + line + "\n").join("") }}{{ input.change.diff.added.map(line => "+ " + line).join("\n") }}
