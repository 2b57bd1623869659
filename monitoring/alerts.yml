# Each alert has an entry under its own name in docs/operate/runbook.md.
groups:
  - name: aviso
    rules:
      - alert: AvisoServiceMissing
        expr: |
          absent(aviso_service{service="subscriptions"}) or absent(aviso_service{service="fanout"})
          or absent(aviso_service{service="dispatcher"}) or absent(aviso_service{service="history"})
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: No {{ $labels.service }} service is being scraped.

      - alert: AvisoDependencyDown
        expr: aviso_dependency_up == 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: '{{ $labels.instance }} has lost {{ $labels.dependency }}.'

      - alert: AvisoDeliveriesStalled
        expr: max(aviso_oldest_ready_seconds{endpoint_state="idle"}) > 120
        for: 3m
        labels: { severity: critical }
        annotations:
          summary: Deliveries are due, and nothing is being sent to their endpoints.

      - alert: AvisoRequestsFailing
        expr: sum(rate(aviso_requests_refused_total{code=~"internal_error|unavailable|overloaded|issuer_unavailable|introspection_unavailable"}[5m])) > 0.1
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: The API is answering with server errors.

      - alert: AvisoDispatcherSaturated
        expr: aviso_slots_in_use / aviso_slots_limit > 0.65 or rate(aviso_lane_wait_seconds_total[5m]) > 20
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: '{{ $labels.instance }} has more work than it can take.'

      - alert: AvisoIntakeLagging
        expr: sum(rate(aviso_record_age_seconds_sum[5m])) / sum(rate(aviso_record_age_seconds_count[5m])) > 60
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: Events wait in Kafka for more than a minute.

      - alert: AvisoRecordsRejected
        expr: sum(increase(aviso_records_rejected_total[15m])) > 0
        labels: { severity: warning }
        annotations:
          summary: Kafka records could not be events, and nobody was notified of them.

      - alert: AvisoMostAttemptsFailing
        expr: |
          sum(rate(aviso_attempts_total{status!="delivered"}[10m])) / sum(rate(aviso_attempts_total[10m])) > 0.5
          and max(aviso_endpoints_with_work{endpoint_state="failing"}) >= 10
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: Most attempts fail, at many endpoints.

      - alert: AvisoOutboxStuck
        expr: max(min_over_time(aviso_outbox_records[10m])) > 0
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: Dead letters and operational events are not reaching Kafka.

      # The slowest chore tries again after ten minutes, and one failure of it should wake nobody.
      - alert: AvisoChoreStalled
        expr: max by (chore) (aviso_chore_stalled_seconds) > 900
        for: 2m
        labels: { severity: warning }
        annotations:
          summary: The chore {{ $labels.chore }} has been failing or hanging for a quarter of an hour.

      - alert: AvisoTenantWorkFailing
        expr: max by (work) (aviso_setback_seconds) > 600
        for: 2m
        labels: { severity: warning }
        annotations:
          summary: A tenant's {{ $labels.work }} has failed at every try for ten minutes.

      - alert: AvisoSealingBehind
        expr: max(aviso_sealing_lag_seconds) > 60
        for: 3m
        labels: { severity: warning }
        annotations:
          summary: Attempts have waited over a minute to be sealed, and have no receipts yet.

      - alert: AvisoMailStalled
        expr: max(aviso_mail_overdue_seconds) > 600 or max(aviso_mail_deferred_seconds) > 4 * 3600
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: Mail to tenants' contacts is not going out, so they may not know of failing endpoints.

      - alert: AvisoArchiveUnreadable
        expr: sum(increase(aviso_archive_read_failures_total[15m])) > 0
        labels: { severity: warning }
        annotations:
          summary: Archived history was asked for, and the store was away or gave other bytes.

      - alert: AvisoPartitionStalled
        expr: max by (group) (aviso_partition_stalled_seconds) > 120
        for: 3m
        labels: { severity: critical }
        annotations:
          summary: A Kafka partition of the group {{ $labels.group }} has records, and does not move.

      - alert: AvisoLinesStranded
        expr: max(aviso_deliveries_overdue{endpoint_state="idle"}) > 0 and max(aviso_oldest_ready_seconds{endpoint_state="idle"}) < 60
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: Ordered deliveries wait for an earlier one that is not there.

      - alert: AvisoClockSkewed
        expr: abs(aviso_clock_skew_seconds) > 30
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: The clocks of {{ $labels.instance }} and PostgreSQL differ by more than 30 seconds.

      - alert: AvisoLedgerRolledBack
        expr: max(aviso_ledger_rollbacks) > 0
        labels: { severity: critical }
        annotations:
          summary: PostgreSQL has lost commits, so events that were accepted may never be sent.

      # Any fan-out may be the one whose turn it is to read a source, so one that cannot is enough.
      - alert: AvisoSourceUnreadable
        expr: min by (source) (aviso_source_readable) == 0
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: The source {{ $labels.source }} cannot be read.

      # The second half needs no age, which a table may not have and a producer's clock may get wrong.
      - alert: AvisoSourceLagging
        expr: |
          max by (source) (aviso_source_oldest_waiting_seconds) > 120
          or (max by (source) (aviso_source_waiting_records) > 0
            unless sum by (source) (increase(aviso_source_records_total[3m])) > 0)
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: Records of the source {{ $labels.source }} have waited for minutes.

      - alert: AvisoSourceRejecting
        expr: sum by (source) (increase(aviso_source_records_total{result="rejected"}[15m])) > 0
        labels: { severity: warning }
        annotations:
          summary: Records of the source {{ $labels.source }} could not be events.
