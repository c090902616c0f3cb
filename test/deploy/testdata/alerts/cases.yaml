rule_files: [../../../../deploy/chart/files/alerts.yaml]
evaluation_interval: 1m
tests:
  - name: a healthy leader beside a standby
    interval: 1m
    input_series:
      - series: hostmaster_leader{job="hostmaster",instance="a"}
        values: 1x120
      - series: hostmaster_leader{job="hostmaster",instance="b"}
        values: 0x120
      - series: external_dns_controller_last_sync_timestamp_seconds{job="hostmaster",instance="a"}
        values: 0+60x120
    promql_expr_test:
      - expr: ALERTS
        eval_time: 2h
        exp_samples: []

  - name: the watch on Services is lost after ten minutes
    interval: 1m
    input_series:
      - series: hostmaster_leader{job="hostmaster",instance="a"}
        values: 1x120
      - series: external_dns_controller_last_sync_timestamp_seconds{job="hostmaster",instance="a"}
        values: 0+60x9 600x110
      - series: hostmaster_unavailable_kinds{job="hostmaster",instance="a",kind="service"}
        values: _x10 1x110
    promql_expr_test:
      - expr: count by (alertname, kind) (ALERTS{alertstate="firing"})
        eval_time: 14m
        exp_samples: []
      - expr: count by (alertname, kind) (ALERTS{alertstate="firing"})
        eval_time: 16m
        exp_samples:
          - {labels: '{alertname="HostmasterKindUnavailable",kind="service"}', value: 1}
      - expr: count by (alertname, kind) (ALERTS{alertstate="firing"})
        eval_time: 101m
        exp_samples:
          - {labels: '{alertname="HostmasterKindUnavailable",kind="service"}', value: 1}
          - {labels: '{alertname="HostmasterSyncStale"}', value: 1}
