# For one installation. Check them with: promtool test rules alerts.test.yaml
groups:
  - name: sojourn
    rules:
      - alert: SojournStatusMissing
        expr: absent(sojourn_workers)
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: No status is reported, so most other alerts are blind.
          description: Check that maintenance runs and is scraped, and run sojourn doctor.
      - alert: SojournNotReady
        expr: sojourn_ready == 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: A process cannot reach the store or the queue.
          description: Run sojourn doctor, and check the disk.
      - alert: SojournServiceMissing
        expr: max by (service) (sojourn_workers) == 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: Nothing runs the {{ $labels.service }}.
          description: Start it, and read its log.
      - alert: SojournPartitionsUnowned
        expr: max(sojourn_partitions_unowned) > 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: Some users have no processor.
          description: Check that processors are not crashing, and that the machines' clocks agree.
      - alert: SojournQueueBehind
        expr: max by (queue) (sojourn_queue_oldest_seconds) > 60
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: The {{ $labels.queue }} queue is over a minute behind.
          description: Add workers.
      - alert: SojournWorkOverdue
        expr: max by (work) (sojourn_due_oldest_seconds) > 300
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: Due {{ $labels.work }} have waited over five minutes.
          description: Add workers. Timers also wait while no collector runs.
      - alert: SojournPhonesTurnedAway
        expr: sum(rate(sojourn_ingest_turned_away_total{status="503"}[5m])) > 0.1 * sum(rate(sojourn_ingest_fixes_total[5m]))
        for: 10m
        labels: { severity: critical }
        annotations:
          summary: Phones are being told to try again later.
          description: Look for a full queue, a full disk or an outage.
      - alert: SojournDeadLetters
        expr: max(sojourn_dead_letters) > 0
        labels: { severity: warning }
        annotations:
          summary: Messages have been set aside.
          description: Run sojourn dead-letters list.
      - alert: SojournDeliveriesFailing
        expr: |
          sum by (kind) (increase(sojourn_delivery_attempts_total{step="send", outcome!~"done|skipped"}[15m])) > 10
          and
          sum by (kind) (rate(sojourn_delivery_attempts_total{step="send", outcome!~"done|skipped"}[15m]))
            / sum by (kind) (rate(sojourn_delivery_attempts_total{step="send"}[15m])) > 0.5
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: Most attempts at {{ $labels.kind }} fail.
          description: If the service is down, run sojourn hold {{ $labels.kind }}.
      - alert: SojournKindStillHeld
        expr: max by (kind) (sojourn_kind_held) == 1
        for: 6h
        labels: { severity: warning }
        annotations:
          summary: Deliveries to {{ $labels.kind }} have been held for six hours.
          description: Run sojourn hold --release {{ $labels.kind }}.
      - alert: SojournPollsStretched
        expr: max(sojourn_poll_wait_seconds) > 300
        for: 30m
        labels: { severity: warning }
        annotations:
          summary: A quota is delaying polls by over five minutes.
          description: Find the server in sojourn status, and see SOJOURN_POLL_QUOTAS.
