# promtool test rules monitoring/alerts.test.yml
rule_files: [alerts.yml]
evaluation_interval: 1m

tests:
  - name: one customer's dead server and its backlog wake nobody
    interval: 1m
    input_series:
      - { series: 'aviso_service{service="subscriptions"}', values: 1x40 }
      - { series: 'aviso_service{service="fanout"}', values: 1x40 }
      - { series: 'aviso_service{service="dispatcher"}', values: 1x40 }
      - { series: 'aviso_service{service="history"}', values: 1x40 }
      - { series: 'aviso_dependency_up{dependency="database"}', values: 1x28 0 1x11 }
      - { series: 'aviso_oldest_ready_seconds{endpoint_state="failing"}', values: 9000+60x40 }
      - { series: 'aviso_oldest_ready_seconds{endpoint_state="idle"}', values: 1x40 }
      - { series: 'aviso_endpoints_with_work{endpoint_state="failing"}', values: 1x40 }
      - { series: 'aviso_attempts_total{status="pending"}', values: 0+900x40 }
      - { series: 'aviso_attempts_total{status="delivered"}', values: 0+100x40 }
      - { series: 'aviso_requests_refused_total{code="invalid_input"}', values: 0+600x40 }
      - { series: aviso_slots_in_use, values: 256x40 }
      - { series: aviso_slots_limit, values: 8000x40 }
      - { series: aviso_lane_wait_seconds_total, values: 0+6x40 }
      - { series: aviso_record_age_seconds_sum, values: 0+1x40 }
      - { series: aviso_record_age_seconds_count, values: 0+60x40 }
      - { series: 'aviso_records_rejected_total{code="invalid_json"}', values: 3x40 }
      - { series: aviso_outbox_records, values: 0 4x5 0 4x5 0 4x5 0 4x5 0 4x5 }
      - { series: 'aviso_chore_stalled_seconds{chore="kept_answers"}', values: 0+60x10 0x29 }
    promql_expr_test:
      - { expr: 'count_over_time(ALERTS{alertstate="firing"}[30m])', eval_time: 30m, exp_samples: [] }

  - name: each alert fires on its own cause
    interval: 1m
    input_series:
      - { series: 'aviso_service{service="subscriptions"}', values: 1x40 }
      - { series: 'aviso_service{service="fanout"}', values: 1x40 }
      - { series: 'aviso_service{service="dispatcher"}', values: 1x10 }
      - { series: 'aviso_service{service="history"}', values: 1x40 }
      - { series: 'aviso_dependency_up{dependency="database", instance="a"}', values: 0x40 }
      - { series: 'aviso_oldest_ready_seconds{endpoint_state="idle"}', values: 0+60x40 }
      - { series: 'aviso_endpoints_with_work{endpoint_state="failing"}', values: 50x40 }
      - { series: 'aviso_attempts_total{status="pending"}', values: 0+900x40 }
      - { series: 'aviso_attempts_total{status="delivered"}', values: 0+100x40 }
      - { series: 'aviso_requests_refused_total{code="unavailable"}', values: 0+60x40 }
      - { series: 'aviso_slots_in_use{instance="a"}', values: 5600x40 }
      - { series: 'aviso_slots_limit{instance="a"}', values: 8000x40 }
      - { series: 'aviso_lane_wait_seconds_total{instance="b"}', values: 0+3000x40 }
      - { series: aviso_record_age_seconds_sum, values: 0+6000x40 }
      - { series: aviso_record_age_seconds_count, values: 0+60x40 }
      - { series: 'aviso_records_rejected_total{code="invalid_json"}', values: 0x25 1x15 }
      - { series: aviso_outbox_records, values: 4x40 }
      - { series: aviso_sealing_lag_seconds, values: 0+60x40 }
      - { series: 'aviso_chore_stalled_seconds{chore="kept_answers"}', values: 0+60x40 }
      - { series: 'aviso_setback_seconds{work="purge"}', values: 0+60x40 }
      - { series: aviso_mail_overdue_seconds, values: 0+60x40 }
      - { series: aviso_archive_read_failures_total, values: 0x25 1x15 }
      - { series: 'aviso_partition_stalled_seconds{group="fanout"}', values: 0+60x40 }
      - { series: 'aviso_clock_skew_seconds{instance="a"}', values: -600x40 }
      - { series: aviso_ledger_rollbacks, values: 0x29 1x11 }
    promql_expr_test:
      - expr: count by (alertname, service) (ALERTS{alertstate="firing"})
        eval_time: 30m
        exp_samples:
          - { labels: '{alertname="AvisoServiceMissing", service="dispatcher"}', value: 1 }
          - { labels: '{alertname="AvisoDependencyDown"}', value: 1 }
          - { labels: '{alertname="AvisoDeliveriesStalled"}', value: 1 }
          - { labels: '{alertname="AvisoRequestsFailing"}', value: 1 }
          - { labels: '{alertname="AvisoDispatcherSaturated"}', value: 2 }
          - { labels: '{alertname="AvisoIntakeLagging"}', value: 1 }
          - { labels: '{alertname="AvisoRecordsRejected"}', value: 1 }
          - { labels: '{alertname="AvisoMostAttemptsFailing"}', value: 1 }
          - { labels: '{alertname="AvisoOutboxStuck"}', value: 1 }
          - { labels: '{alertname="AvisoSealingBehind"}', value: 1 }
          - { labels: '{alertname="AvisoChoreStalled"}', value: 1 }
          - { labels: '{alertname="AvisoTenantWorkFailing"}', value: 1 }
          - { labels: '{alertname="AvisoMailStalled"}', value: 1 }
          - { labels: '{alertname="AvisoArchiveUnreadable"}', value: 1 }
          - { labels: '{alertname="AvisoPartitionStalled"}', value: 1 }
          - { labels: '{alertname="AvisoClockSkewed"}', value: 1 }
          - { labels: '{alertname="AvisoLedgerRolledBack"}', value: 1 }

  - name: deliveries that are overdue with no due time are a stranded line
    interval: 1m
    input_series:
      - { series: 'aviso_deliveries_overdue{endpoint_state="idle"}', values: 3x20 }
      - { series: 'aviso_oldest_ready_seconds{endpoint_state="idle"}', values: 0x20 }
    promql_expr_test:
      - expr: count(ALERTS{alertname="AvisoLinesStranded", alertstate="firing"})
        eval_time: 15m
        exp_samples: [{ labels: '{}', value: 1 }]

  - name: each source raises its own alert, and a busy, a quiet or a briefly absent one raises none
    interval: 1m
    input_series:
      - { series: 'aviso_source_readable{source="busy"}', values: 1x20 }
      - { series: 'aviso_source_waiting_records{source="busy"}', values: 900x20 }
      - { series: 'aviso_source_oldest_waiting_seconds{source="busy"}', values: 2x20 }
      - { series: 'aviso_source_records_total{source="busy", result="accepted"}', values: 0+9000x20 }
      - { series: 'aviso_source_records_total{source="busy", result="rejected"}', values: 3x20 }
      - { series: 'aviso_source_waiting_records{source="quiet"}', values: 0x20 }
      - { series: 'aviso_source_records_total{source="quiet", result="accepted"}', values: 7x20 }
      - { series: 'aviso_source_readable{source="restarted"}', values: 1x17 0x3 }
      - { series: 'aviso_source_readable{source="forbidden", instance="a"}', values: 0x20 }
      - { series: 'aviso_source_readable{source="forbidden", instance="b"}', values: 1x20 }
      - { series: 'aviso_source_oldest_waiting_seconds{source="slow"}', values: 0+30x20 }
      - { series: 'aviso_source_waiting_records{source="ageless"}', values: 4x20 }
      - { series: 'aviso_source_records_total{source="ageless", result="accepted"}', values: 7x20 }
      - { series: 'aviso_source_records_total{source="mismapped", result="rejected"}', values: 0x15 1x5 }
    promql_expr_test:
      - expr: count by (alertname, source) (ALERTS{alertname=~"AvisoSource.*", alertstate="firing"})
        eval_time: 20m
        exp_samples:
          - { labels: '{alertname="AvisoSourceUnreadable", source="forbidden"}', value: 1 }
          - { labels: '{alertname="AvisoSourceLagging", source="slow"}', value: 1 }
          - { labels: '{alertname="AvisoSourceLagging", source="ageless"}', value: 1 }
          - { labels: '{alertname="AvisoSourceRejecting", source="mismapped"}', value: 1 }
