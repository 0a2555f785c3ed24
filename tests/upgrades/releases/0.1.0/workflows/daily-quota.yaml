format: 1
name: Daily allowance
description: Calls a service again and again, and rests until midnight once the day's allowance is used up.
nodes:
  - name: Time to call
    type: schedule
    with:
      every: 5 minutes
    next: Any calls left today
  - name: Any calls left today
    type: cooldown
    with:
      per: day
      allow: 100
      collection: any-calls-left-today
    next:
      pass: Call the service
      held: Enough for today
  - name: Call the service
    type: http
    note: A call that fails counts too, as it does for the service. So it is not retried.
    with:
      url: https://example.com/api/weather
      retries: 0
  - name: Enough for today
    type: stop
    with:
      message: Today's calls are used up.
