# Prometheus rules for Drover. They expect scrape jobs whose names begin with "drover", and a `region` label on each
# target if there are several regions. Every service reports the region's state, hence `max by (region)`.
groups:
  - name: drover-control-plane
    rules:
      - alert: DroverProcessDown
        expr: up{job=~"drover.*"} == 0
        for: 2m
        labels: { severity: warning }
        annotations:
          summary: '{{ $labels.instance }} does not answer scrapes'

      - alert: DroverNotReady
        expr: drover_ready == 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: '{{ $labels.instance }} is not ready; its /health/ready says why'

      - alert: DroverNoWriter
        expr: max by (region) (drover_log_index) unless max by (region) (drover_is_writer) == 1
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: No reconciler that Prometheus scrapes is the writer

      - alert: DroverWriterFlapping
        expr: max by (region) (delta(drover_writer_epoch[15m])) > 4
        labels: { severity: warning }
        annotations:
          summary: The writer keeps changing; look at Kafka, and at the reconcilers' event-loop delay

      - alert: DroverWritesUnanswered
        expr: sum by (region) (increase(drover_commands_total{outcome=~"unknown|unsent"}[5m])) > 0
        labels: { severity: critical }
        annotations:
          summary: Writes have timed out or been turned away

      - alert: DroverCommitsSlow
        expr: histogram_quantile(0.99, sum by (region, le) (rate(drover_commit_latency_seconds_bucket[5m]))) > 1
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: One commit in a hundred takes over a second

      - alert: DroverEventLoopStalls
        expr: nodejs_eventloop_lag_p99_seconds > 0.5 and on (job, instance) drover_build_info
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: '{{ $labels.instance }} is short of processor time'

  - name: drover-lag
    rules:
      - alert: DroverReplicaBehind
        expr: drover_replica_lag_records > 1000
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: '{{ $labels.instance }} is {{ $value }} records behind the log'

      - alert: DroverDatabaseBehind
        expr: drover_projection_lag_commits > 1000 or drover_history_lag_commits > 50000
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: 'The database is {{ $value }} commits behind {{ $labels.instance }}'

      - alert: DroverInboxBehind
        expr: max by (region) (drover_inbox_lag_records) > 1000
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: '{{ $value }} records of the inbox have no receipt'

      - alert: DroverReplicationBehind
        expr: min by (region) (drover_replication_lag_seconds) > 300
        labels: { severity: warning }
        annotations:
          summary: This region has lost touch with the authoritative region; see /v1/replication

  - name: drover-work
    rules:
      - alert: DroverWorkBlocked
        expr: max by (region) (drover_blocked_oldest_seconds) > 900
        labels: { severity: warning }
        annotations:
          summary: A job has waited 15 minutes for room; `nomad eval list -status blocked` names it

      - alert: DroverDrainStuck
        expr: max by (region) (drover_drain_oldest_seconds) > 1800
        labels: { severity: warning }
        annotations:
          summary: A node has been draining for 30 minutes

      - alert: DroverDeploymentStuck
        expr: max by (region) (drover_deployment_oldest_seconds) > 3600
        labels: { severity: warning }
        annotations:
          summary: A deployment has run for an hour; it may be paused, or await promotion

      - alert: DroverNodesDown
        expr: max by (region) (drover_nodes{status="down"}) / max by (region) (sum without (status) (drover_nodes)) > 0.2
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: Over a fifth of the nodes are down
