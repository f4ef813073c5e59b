- insert:
    - id: longrun
      name: dsh-longrun
    - id: longrun-monitor
      name: dsh-longrun/monitor
    - id: job-watch
      name: dsh-longrun/watch
    - id: longrun-timer
      name: dsh-longrun/timer
    - id: longrun-tmon
      name: dsh-longrun/tmon
    - id: longrun-supervisor
      name: dsh-longrun/supervisor
    - id: longrun-webhook
      name: dsh-longrun/webhook
