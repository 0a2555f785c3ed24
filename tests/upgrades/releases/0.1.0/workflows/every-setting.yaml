format: 1
name: Every setting
nodes:
  - name: click
    type: click
    with:
      target: ''
      timeout: ''
      retries: ''
      pause: ''
  - name: open-page
    type: open-page
    with:
      url: ''
      wait_for: ''
      any_status: ''
      timeout: ''
      retries: ''
      pause: ''
  - name: extract
    type: extract
    with:
      html: ''
      each: ''
      fields: ''
      table: ''
      optional: ''
      decimal: ''
      base: ''
  - name: read-text
    type: read-text
    with:
      target: ''
      as: ''
      part: ''
      two_parts: ''
      variable: ''
      decimal: ''
      ocr: ''
      timeout: ''
      retries: ''
      pause: ''
  - name: screenshot
    type: screenshot
    with:
      path: ''
      target: ''
      only_window: ''
      timeout: ''
      retries: ''
      pause: ''
  - name: type-text
    type: type-text
    with:
      target: ''
      text: ''
      enter: ''
      timeout: ''
      retries: ''
      pause: ''
  - name: alert
    type: alert
    with:
      condition: ''
      key: ''
      confirm: ''
      scope: ''
      collection: alert
  - name: changed
    type: changed
    with:
      value: ''
      key: ''
      by: ''
      ignore: ''
      first_run: ''
      scope: ''
      collection: changed
  - name: cooldown
    type: cooldown
    with:
      seconds: ''
      per: ''
      allow: ''
      key: ''
      release_on_failure: ''
      scope: ''
      collection: cooldown
  - name: digest
    type: digest
    with:
      operation: ''
      line: ''
      scope: ''
      collection: ''
  - name: remove-duplicates
    type: remove-duplicates
    with:
      key: ''
      loose: ''
      across: ''
      first_run: ''
      group: ''
      keep_days: ''
      scope: ''
      collection: remove-duplicates
  - name: aggregate
    type: aggregate
  - name: if
    type: if
    with:
      condition: ''
  - name: code
    type: code
    with:
      script: ''
      mode: ''
  - name: filter
    type: filter
    with:
      condition: ''
  - name: limit
    type: limit
    with:
      count: ''
  - name: set
    type: set
    with:
      fields: ''
      keep: ''
  - name: sort
    type: sort
    with:
      by: ''
      order: ''
  - name: split
    type: split
    with:
      list: ''
  - name: stop
    type: stop
    with:
      status: ''
      message: ''
  - name: sub-flow
    type: sub-flow
    with:
      workflow: ''
      inputs: ''
  - name: variable
    type: variable
    with:
      name: ''
      value: ''
      scope: ''
  - name: wait
    type: wait
    with:
      seconds: ''
  - name: data-store
    type: data-store
    with:
      operation: ''
      scope: ''
      key: ''
      value: ''
      format: ''
      by: ''
      collection: ''
      ttl: ''
  - name: runtime-memory
    type: runtime-memory
    with:
      operation: ''
      memory: ''
      scope: ''
      key: ''
      fields: ''
      value: ''
      ttl: ''
      count_variable: ''
  - name: memory-get
    type: memory-get
    with:
      collection: ''
      key: ''
      scope: ''
  - name: memory-list
    type: memory-list
    with:
      collection: ''
      starting_key: ''
      limit: ''
      scope: ''
  - name: memory-match
    type: memory-match
    with:
      memory: ''
      scope: ''
      expression: ''
      variable: ''
  - name: memory-set
    type: memory-set
    with:
      collection: ''
      key: ''
      value: ''
      ttl: ''
      scope: ''
  - name: command
    type: command
    with:
      arguments: ''
      stdin: ''
      timeout: ''
      folder: ''
      environment: ''
      any_exit_code: ''
      retries: ''
      pause: ''
  - name: feed
    type: feed
    with:
      url: ''
      auth: ''
      headers: ''
      timeout: ''
      retries: ''
      pause: ''
  - name: http
    type: http
    with:
      url: ''
      method: ''
      query: ''
      body: ''
      body_format: ''
      list: ''
      next_page: ''
      max_pages: ''
      full: ''
      auth: ''
      headers: ''
      timeout: ''
      retries: ''
      pause: ''
  - name: notify
    type: notify
    with:
      to: ''
      title: ''
      message: ''
      retries: ''
      pause: ''
  - name: read-file
    type: read-file
    with:
      path: ''
      format: ''
      numbers: ''
      decimal: ''
      sheet: ''
      header_row: ''
      separator: ''
      encoding: ''
      optional: ''
      retries: ''
      pause: ''
  - name: sql
    type: sql
    with:
      database: ''
      query: ''
      parameters: ''
      together: ''
      timeout: ''
      retries: ''
      pause: ''
  - name: write-file
    type: write-file
    with:
      path: ''
      mode: ''
      format: ''
      text: ''
      new_fields: ''
      header_row: ''
      separator: ''
      encoding: ''
      retries: ''
      pause: ''
  - name: folder
    type: folder
    with:
      path: ''
      pattern: ''
      move_to: ''
      settle: ''
      instance: ''
  - name: manual
    type: manual
  - name: respond
    type: respond
    with:
      status: ''
      body: ''
      headers: ''
  - name: schedule
    type: schedule
    with:
      every: ''
      at: ''
      days: ''
      cron: ''
      instances: ''
  - name: webhook
    type: webhook
    with:
      path: ''
      method: ''
      instance: ''
