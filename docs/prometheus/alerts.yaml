# Sample alert rules for the metrics of `forester check --watch --metrics-file`. See docs/monitoring.md.
groups:
  - name: forester
    rules:
      - alert: HNCBroken
        expr: forester_problems{level="error", namespace=""} > 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "HNC itself has the problem {{ $labels.code }}. Run forester check for the cause and the fix."

      # HNC deletes the namespace as soon as its manager runs, so this alert does not wait.
      - alert: HNCNamespaceAboutToBeDeleted
        expr: forester_problems{code="AnchorDeleting"} > 0
        labels: {severity: critical}
        annotations:
          summary: "The SubnamespaceAnchor of {{ $labels.namespace }} was deleted. Run forester check before you start HNC."

      - alert: HNCNamespaceBroken
        expr: forester_problems{level="error", namespace!="", code!="AnchorDeleting"} > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.namespace }} has the problem {{ $labels.code }}."

      - alert: HNCQuotaNearlyFull
        expr: forester_quota_used / (forester_quota_hard > 0) >= 0.9
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "The quota {{ $labels.namespace }}/{{ $labels.quota }} has {{ $value | humanizePercentage }} of its {{ $labels.resource }} in use."

      # The file stays when forester is killed, and forester_up then stays 1. Only the timestamp shows that.
      - alert: ForesterDataStale
        expr: time() - forester_last_sync_timestamp_seconds > 300
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: "forester has stopped, or cannot read the cluster. The other HNC alerts are out of date."

      - alert: ForesterMetricsMissing
        expr: absent(forester_up)
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "There are no metrics from forester, so no other HNC alert can fire."
