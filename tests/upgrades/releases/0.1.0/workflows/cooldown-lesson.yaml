format: 1
name: Collect once a cycle
description: Reads a timer on the practice dashboard, and clicks Collect only if no recent run did so in this cycle.
variables:
  cycle_minutes: null
variable_types:
  cycle_minutes: number
nodes:
  - name: Start
    type: manual
    next: Open the dashboard
  - name: Open the dashboard
    type: open-page
    with:
      url: http://127.0.0.1:8347/static/practice/dashboard.html?timer=04:20
    next: Read the timer
  - name: Read the timer
    type: read-text
    with:
      target: Next Cycle
      as: time
      part: minutes
      variable: cycle_minutes
    next:
      success: Done this cycle?
      error: Could not collect
  - name: Done this cycle?
    type: memory-match
    note: Ask first. If Remember came before this, every run would find its own entry.
    with:
      memory: pa_collected_cycles
      expression: '{{item.cycle}} == {{cycle_minutes}}'
    next:
      matched: Skipped
      unmatched: Remember the cycle
  - name: Remember the cycle
    type: runtime-memory
    note: Remember before clicking, so that a crash between the two cannot collect twice.
    with:
      operation: remember
      memory: pa_collected_cycles
      scope: persist
      fields:
        cycle: '{{cycle_minutes}}'
      ttl: 600
    next: Collect
  - name: Collect
    type: click
    with:
      target: Collect
    next:
      success: Collected
      error: Could not collect
  - name: Collected
    type: stop
    with:
      message: Collected this cycle
  - name: Skipped
    type: stop
    with:
      message: Already collected this cycle
  - name: Could not collect
    type: stop
    with:
      status: failure
      message: 'Could not collect: {{ input.error }}'
