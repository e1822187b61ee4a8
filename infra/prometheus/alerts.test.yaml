rule_files: [alerts.yaml]
evaluation_interval: 1m
tests:
  - name: a healthy installation with small troubles is quiet
    interval: 1m
    input_series:
      - { series: 'sojourn_workers{service="api"}', values: 1x400 }
      - { series: "sojourn_ready", values: 1 0 1x60 }
      - { series: "sojourn_partitions_unowned", values: 0 8 0x60 }
      - { series: 'sojourn_queue_oldest_seconds{queue="inputs"}', values: 0 90 90 5x60 }
      - { series: 'sojourn_due_oldest_seconds{work="timers"}', values: 60x60 }
      - { series: "sojourn_dead_letters", values: 0x60 }
      - { series: "sojourn_poll_wait_seconds", values: 30x60 }
      - { series: "sojourn_ingest_fixes_total", values: 0+600x60 }
      - { series: 'sojourn_ingest_turned_away_total{status="503"}', values: 0+5x60 }
      - { series: 'sojourn_ingest_turned_away_total{status="401"}', values: 0+500x60 }
      - { series: 'sojourn_delivery_attempts_total{kind="webhook",step="send",outcome="done"}', values: 0+20x60 }
      - { series: 'sojourn_delivery_attempts_total{kind="webhook",step="send",outcome="not-sent"}', values: 0+5x60 }
      - { series: 'sojourn_delivery_attempts_total{kind="ntfy",step="send",outcome="not-sent"}', values: 0+0.1x60 }
    promql_expr_test:
      - expr: &firing count by (alertname, service, queue, work, kind) (ALERTS{alertstate="firing"})
        eval_time: 1m
        exp_samples: []
      - expr: *firing
        eval_time: 2m
        exp_samples: []
      - expr: *firing
        eval_time: 50m
        exp_samples: []
  - name: an outage
    interval: 1m
    input_series:
      - { series: "sojourn_ready", values: 0x30 }
      - { series: "sojourn_ingest_fixes_total", values: 100x30 }
      - { series: 'sojourn_ingest_turned_away_total{status="503"}', values: 0+60x30 }
    promql_expr_test:
      - expr: *firing
        eval_time: 3m
        exp_samples:
          - { labels: '{alertname="SojournNotReady"}', value: 1 }
      - expr: *firing
        eval_time: 15m
        exp_samples:
          - { labels: '{alertname="SojournNotReady"}', value: 1 }
          - { labels: '{alertname="SojournStatusMissing"}', value: 1 }
          - { labels: '{alertname="SojournPhonesTurnedAway"}', value: 1 }
  - name: no processor
    interval: 1m
    input_series:
      - { series: 'sojourn_workers{service="api"}', values: 1x400 }
      - { series: 'sojourn_workers{service="processor"}', values: 0x30 }
      - { series: "sojourn_partitions_unowned", values: 64x30 }
      - { series: 'sojourn_queue_oldest_seconds{queue="inputs"}', values: 0+60x30 }
      - { series: 'sojourn_due_oldest_seconds{work="timers"}', values: 0+60x30 }
    promql_expr_test:
      - expr: *firing
        eval_time: 15m
        exp_samples:
          - { labels: '{alertname="SojournServiceMissing",service="processor"}', value: 1 }
          - { labels: '{alertname="SojournPartitionsUnowned"}', value: 1 }
          - { labels: '{alertname="SojournQueueBehind",queue="inputs"}', value: 1 }
          - { labels: '{alertname="SojournWorkOverdue",work="timers"}', value: 1 }
  - name: things that wait for an operator
    interval: 1m
    input_series:
      - { series: 'sojourn_workers{service="api"}', values: 1x400 }
      - { series: "sojourn_dead_letters", values: 2x400 }
      - { series: 'sojourn_kind_held{kind="swarm"}', values: 1x400 }
      - { series: "sojourn_poll_wait_seconds", values: 600x40 }
      - { series: 'sojourn_delivery_attempts_total{kind="webhook",step="send",outcome="done"}', values: 0+50x40 }
      - { series: 'sojourn_delivery_attempts_total{kind="mastodon",step="send",outcome="unknown"}', values: 0+5x40 }
    promql_expr_test:
      - expr: *firing
        eval_time: 35m
        exp_samples:
          - { labels: '{alertname="SojournDeadLetters"}', value: 1 }
          - { labels: '{alertname="SojournPollsStretched"}', value: 1 }
          - { labels: '{alertname="SojournDeliveriesFailing",kind="mastodon"}', value: 1 }
      - expr: *firing
        eval_time: 6h1m
        exp_samples:
          - { labels: '{alertname="SojournDeadLetters"}', value: 1 }
          - { labels: '{alertname="SojournKindStillHeld",kind="swarm"}', value: 1 }
