# Example alerts on Watchmate itself. They assume the scrape job "watchmate".
# Route them to a pager: a bot that is down cannot pass them on.
groups:
  - name: watchmate
    rules:
      - alert: WatchmateDown
        expr: absent(up{job="watchmate"} == 1)
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No Watchmate process answers.

      - alert: WatchmateChatDisconnected
        expr: max by (job, platform) (watchmate_chat_connected) == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: Watchmate hears no mention or click on {{ $labels.platform }}.

      - alert: WatchmateDatabaseDown
        expr: watchmate_database_up == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} cannot read or write its database, so it answers nothing."

      - alert: WatchmateLoopDown
        expr: watchmate_loop_up == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: The {{ $labels.loop }} loop has died or stalled. Restart {{ $labels.instance }}.

      - alert: WatchmateQueueSlow
        expr: max by (job) (watchmate_queue_age_seconds) > 120
        for: 3m
        labels: {severity: warning}
        annotations:
          summary: A request has waited {{ $value | humanizeDuration }} for its turn.

      - alert: WatchmateMessagesStuck
        expr: max by (job) (watchmate_outbox_age_seconds) > 120
        for: 3m
        labels: {severity: warning}
        annotations:
          summary: A message has waited {{ $value | humanizeDuration }} to be posted.

      - alert: WatchmateRunsFailing
        expr: sum by (job) (increase(watchmate_runs_total{status="failed"}[15m])) > 0
        labels: {severity: warning}
        annotations:
          summary: A run ended in an error. Search the log for run_failed.

      - alert: WatchmateRunsSlow
        expr: |
          histogram_quantile(0.9, sum by (job, le) (rate(watchmate_run_seconds_bucket[30m]))) > 120
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: One investigation in ten takes over two minutes.

      - alert: WatchmateSourceFailing
        expr: |
          sum by (job, tool) (increase(watchmate_source_errors_total[30m]))
            / sum by (job, tool) (increase(watchmate_tool_calls_total[30m])) > 0.5
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Most calls of {{ $labels.tool }} fail. Run watchmate doctor.

      - alert: WatchmateModelFailing
        expr: |
          sum by (job) (increase(watchmate_model_calls_total{outcome="failed"}[30m]))
            / sum by (job) (increase(watchmate_model_calls_total[30m])) > 0.5
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Most model calls fail, so the built-in rules are reasoning.

      - alert: WatchmateActionWentWrong
        expr: |
          sum by (job, state) (
            increase(watchmate_actions_total{state=~"failed|interrupted|worse"}[15m])
          ) > 0
        labels: {severity: warning}
        annotations:
          summary: An approved action ended as {{ $labels.state }}. Its card says how far it got.

      - alert: WatchmateAlertsDropped
        expr: |
          sum by (job, outcome) (
            increase(watchmate_alerts_total{outcome=~"skipped|unrouted"}[15m])
          ) > 0
        labels: {severity: warning}
        annotations:
          summary: Some alerts got no thread, and were counted as {{ $labels.outcome }}.
