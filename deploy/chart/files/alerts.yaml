# Prometheus rules for a scrape job called hostmaster. The chart puts its own job in that place.
groups:
  - name: hostmaster
    rules:
      - alert: HostmasterNoLeader
        expr: absent(hostmaster_leader{job="hostmaster"} == 1)
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: No replica is writing to DNS.
          description: Records stay as they are, and changes wait. Look at the Pods and their Lease.
      - alert: HostmasterZoneFailing
        expr: max by (namespace, job) (hostmaster_zones{job="hostmaster",state="failing"}) > 0
        for: 15m
        labels:
          severity: critical
        annotations:
          summary: "{{ $value }} zones cannot be read or written."
          description: The leader's log names each zone and gives the provider's answer.
      - alert: HostmasterKindUnavailable
        expr: max by (namespace, job, kind) (hostmaster_unavailable_kinds{job="hostmaster"}) > 0
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: "Objects of the kind {{ $labels.kind }} cannot be read, or their watch is lost."
          description: Their records stay as they are, and their changes wait. The log gives the API server's answer.
      - alert: HostmasterSyncStale
        expr: >-
          hostmaster_leader{job="hostmaster"} == 1
          unless time() - external_dns_controller_last_sync_timestamp_seconds{job="hostmaster"} < 3600
        for: 30m
        labels:
          severity: warning
        annotations:
          summary: The leader has completed no sync for over an hour, or none at all.
          description: It may be unable to list the zones, or to watch a kind of object. Its log says which.
      - alert: HostmasterDeletionsHeld
        expr: max by (namespace, job) (hostmaster_held_deletions{job="hostmaster"}) > 0
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "{{ $value }} deletions are held back."
          description: Check that these names are meant to go with "hostmaster plan", and delete them with "hostmaster release".
      - alert: HostmasterNamesNotPublished
        expr: >-
          max by (namespace, job, reason)
          (hostmaster_problems{job="hostmaster",reason=~"Refused|Contested|NameTaken|NotOwned|OtherOwner|CNAMEConflict|Invalid|NotPermitted|UnsupportedType"}) > 0
        for: 30m
        labels:
          severity: warning
        annotations:
          summary: "{{ $value }} names are not as asked, for the reason {{ $labels.reason }}."
          description: Each of their objects has a Warning Event with the cause.
      - alert: HostmasterPublicationSlow
        expr: >-
          histogram_quantile(0.9, sum by (namespace, job, le) (rate(hostmaster_publication_seconds_bucket{job="hostmaster"}[15m]))) > 30
        for: 30m
        labels:
          severity: warning
        annotations:
          summary: One change in ten takes over 30 seconds to reach the provider.
          description: The provider may be throttling. Look at hostmaster_provider_errors_total by kind.
