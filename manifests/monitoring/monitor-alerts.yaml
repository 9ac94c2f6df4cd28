# Load these only where manifests/monitor runs: the last one fires while there is no monitor.
#
# One cause gives one alert, however many objects and namespaces it holds up. Two monitors overlap during an update,
# so each rule takes the larger of their values. The monitor reports only what has lasted a minute, so "for" is short.
groups:
  - name: registrar-monitor
    rules:
      - alert: RegistrarWorkloadStuck
        expr: |
          sum by (code, driver_name) (
            max by (code, driver_name, namespace, kind) (registrar_stuck_objects{kind=~"Pod|StatefulSet|Node|CSIDriver"})
          )
        for: 1m
        labels:
          severity: critical
        annotations:
          summary: '{{ $labels.code }}{{ with $labels.driver_name }} of {{ . }}{{ end }} holds up pods or nodes ({{ $value }}).'
          description: 'For the objects, the cause and the fix, run: kubectl registrar why -A'
          runbook_url: https://github.com/registrar/registrar/blob/main/docs/kubectl-plugin.md

      # Claims, volumes, attachments, snapshots and namespaces. Quiet once the same cause holds up a pod,
      # or the driver's controller is at fault, which has the kind CSIDriver.
      - alert: RegistrarStorageStuck
        expr: |
          sum by (code, driver_name) (max by (code, driver_name, namespace, kind) (registrar_stuck_objects))
          unless on (code, driver_name) registrar_stuck_objects{kind=~"Pod|StatefulSet|Node"}
          unless on (driver_name) registrar_stuck_objects{kind="CSIDriver"}
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: '{{ $labels.code }}{{ with $labels.driver_name }} of {{ . }}{{ end }} holds up storage objects ({{ $value }}).'
          description: 'For the objects, the cause and the fix, run: kubectl registrar why -A'
          runbook_url: https://github.com/registrar/registrar/blob/main/docs/kubectl-plugin.md

      # A lost API server, a missing permission, a stale watch, or no monitor at all.
      - alert: RegistrarMonitorBlind
        expr: absent(time() - registrar_monitor_last_success_timestamp_seconds < 120)
        for: 3m
        labels:
          severity: critical
        annotations:
          summary: No monitor sees the whole cluster, so something can be stuck with no alert.
          description: 'For the reason, run: kubectl logs -n kube-system deployment/registrar-monitor'
          runbook_url: https://github.com/registrar/registrar/blob/main/docs/monitoring.md#the-monitor
