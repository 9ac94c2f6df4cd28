# promtool test rules monitor-alerts_test.yaml
rule_files: [monitor-alerts.yaml]
evaluation_interval: 1m

tests:
  - name: one cause gives one alert, across namespaces, kinds and two monitors, and it resolves
    interval: 1m
    input_series:
      - series: registrar_stuck_objects{instance="old", code="ProvisioningFailed", driver_name="d", namespace="a", kind="Pod"}
        values: 2+0x7 stale
      - series: registrar_stuck_objects{instance="new", code="ProvisioningFailed", driver_name="d", namespace="a", kind="Pod"}
        values: 2+0x7 stale
      - series: registrar_stuck_objects{instance="new", code="ProvisioningFailed", driver_name="d", namespace="b", kind="Pod"}
        values: 1+0x7 stale
      - series: registrar_stuck_objects{instance="new", code="ProvisioningFailed", driver_name="d", namespace="b", kind="PersistentVolumeClaim"}
        values: 1+0x7 stale
    alert_rule_test:
      - {eval_time: 0m, alertname: RegistrarWorkloadStuck, exp_alerts: []}
      - eval_time: 1m
        alertname: RegistrarWorkloadStuck
        exp_alerts:
          - exp_labels: {severity: critical, code: ProvisioningFailed, driver_name: d}
            exp_annotations:
              summary: ProvisioningFailed of d holds up pods or nodes (3).
              description: 'For the objects, the cause and the fix, run: kubectl registrar why -A'
              runbook_url: https://github.com/registrar/registrar/blob/main/docs/kubectl-plugin.md
      - {eval_time: 7m, alertname: RegistrarStorageStuck, exp_alerts: []}
      - {eval_time: 8m, alertname: RegistrarWorkloadStuck, exp_alerts: []}

  - name: storage that holds up no pod is a warning
    interval: 1m
    input_series:
      - series: registrar_stuck_objects{code="FinalizerPresent", kind="PersistentVolume"}
        values: 1+0x7
    alert_rule_test:
      - {eval_time: 4m, alertname: RegistrarStorageStuck, exp_alerts: []}
      - eval_time: 5m
        alertname: RegistrarStorageStuck
        exp_alerts:
          - exp_labels: {severity: warning, code: FinalizerPresent}
            exp_annotations:
              summary: FinalizerPresent holds up storage objects (1).
              description: 'For the objects, the cause and the fix, run: kubectl registrar why -A'
              runbook_url: https://github.com/registrar/registrar/blob/main/docs/kubectl-plugin.md
      - {eval_time: 5m, alertname: RegistrarWorkloadStuck, exp_alerts: []}

  - name: the claims of a missing controller give no second alert
    interval: 1m
    input_series:
      - series: registrar_stuck_objects{code="ControllerMissing", driver_name="d", kind="CSIDriver"}
        values: 1+0x7
      - series: registrar_stuck_objects{code="ClaimUnbound", driver_name="d", namespace="a", kind="PersistentVolumeClaim"}
        values: 1+0x7
    alert_rule_test:
      - {eval_time: 7m, alertname: RegistrarStorageStuck, exp_alerts: []}

  - name: a monitor is blind from minute 2, recovers at minute 9, and is gone from minute 11
    interval: 1m
    input_series:
      - series: registrar_monitor_last_success_timestamp_seconds{instance="a"}
        values: 0 60 120+0x6 540 600 stale
    alert_rule_test:
      - {eval_time: 6m, alertname: RegistrarMonitorBlind, exp_alerts: []}
      - eval_time: 7m
        alertname: RegistrarMonitorBlind
        exp_alerts: &blind
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: No monitor sees the whole cluster, so something can be stuck with no alert.
              description: 'For the reason, run: kubectl logs -n kube-system deployment/registrar-monitor'
              runbook_url: https://github.com/registrar/registrar/blob/main/docs/monitoring.md#the-monitor
      - {eval_time: 9m, alertname: RegistrarMonitorBlind, exp_alerts: []}
      - {eval_time: 14m, alertname: RegistrarMonitorBlind, exp_alerts: *blind}

  - name: a new monitor that is still reading the cluster is no fault while the old one runs
    interval: 1m
    input_series:
      - series: registrar_monitor_last_success_timestamp_seconds{instance="old"}
        values: 0+60x9
      - series: registrar_monitor_last_success_timestamp_seconds{instance="new"}
        values: 0+0x9
    alert_rule_test:
      - {eval_time: 9m, alertname: RegistrarMonitorBlind, exp_alerts: []}
