# promtool test rules alerts_test.yaml
rule_files: [alerts.yaml]
evaluation_interval: 1m

tests:
  - name: a rejected driver with no problem code fires after five minutes, and clears once accepted
    interval: 1m
    input_series:
      - series: registrar_registered{namespace="ns", daemonset="csi", node="a", pod="p", driver_name="d"}
        values: 0+0x7 1+0x5
      - series: registrar_driver_up{namespace="ns", daemonset="csi", node="a", pod="p", driver_name="d"}
        values: 1+0x13
    alert_rule_test:
      - {eval_time: 4m, alertname: RegistrarDriverNotRegistered, exp_alerts: []}
      - eval_time: 6m
        alertname: RegistrarDriverNotRegistered
        exp_alerts:
          - exp_labels: {severity: critical, namespace: ns, daemonset: csi, node: a, driver_name: d}
            exp_annotations:
              summary: The kubelet on a has not accepted d.
              runbook_url: https://github.com/registrar/registrar/blob/main/docs/troubleshooting.md#the-driver-is-not-registered
      - {eval_time: 9m, alertname: RegistrarDriverNotRegistered, exp_alerts: []}

  - name: a driver that never started is down, and nothing else
    interval: 1m
    input_series:
      - series: registrar_registered{namespace="ns", daemonset="csi", node="a", pod="p"}
        values: 0+0x7 1+0x5
      - series: registrar_driver_up{namespace="ns", daemonset="csi", node="a", pod="p"}
        values: 0+0x7 1+0x5
    alert_rule_test:
      - {eval_time: 4m, alertname: RegistrarDriverDown, exp_alerts: []}
      - eval_time: 6m
        alertname: RegistrarDriverDown
        exp_alerts:
          - exp_labels: {severity: critical, namespace: ns, daemonset: csi, node: a}
            exp_annotations:
              summary: The driver of ns/csi on a is down.
              runbook_url: https://github.com/registrar/registrar/blob/main/docs/troubleshooting.md#the-driver-is-down
      - {eval_time: 6m, alertname: RegistrarDriverNotRegistered, exp_alerts: []}
      - {eval_time: 9m, alertname: RegistrarDriverDown, exp_alerts: []}

  - name: the alert has the code of the cause, and no other
    interval: 1m
    input_series:
      - series: registrar_registered{namespace="ns", daemonset="csi", node="a", pod="p", driver_name="d"}
        values: 0+0x19 1+0x10
      - series: registrar_driver_up{namespace="ns", daemonset="csi", node="a", pod="p", driver_name="d"}
        values: 0 1+0x30
      - series: registrar_problem{namespace="ns", daemonset="csi", node="a", pod="p", driver_name="d", code="DriverSocketMissing"}
        values: 1 stale
      - series: registrar_problem{namespace="ns", daemonset="csi", node="a", pod="p", driver_name="d", code="TopologyCollision"}
        values: _ 1+0x18 stale
      - series: registrar_problem{namespace="ns", daemonset="csi", node="a", pod="p", driver_name="d", code="EndpointInRegistry"}
        values: 1+0x30
      - series: registrar_problem{namespace="ns", daemonset="csi", node="a", pod="p", driver_name="d", code="APIUnavailable"}
        values: 1+0x19 stale
    alert_rule_test:
      - eval_time: 6m
        alertname: RegistrarDriverNotRegistered
        exp_alerts:
          - exp_labels: {severity: critical, namespace: ns, daemonset: csi, node: a, driver_name: d, code: TopologyCollision}
            exp_annotations:
              summary: The kubelet on a has not accepted d (TopologyCollision).
              runbook_url: https://github.com/registrar/registrar/blob/main/docs/troubleshooting.md#the-driver-is-not-registered
      - {eval_time: 18m, alertname: RegistrarProblem, exp_alerts: []}
      - {eval_time: 20m, alertname: RegistrarDriverNotRegistered, exp_alerts: []}

  - name: a crash loop fires although its code keeps changing
    interval: 1m
    input_series:
      - series: registrar_registered{namespace="ns", daemonset="csi", node="a", pod="p", driver_name="d"}
        values: 1+0x10
      - series: registrar_driver_up{namespace="ns", daemonset="csi", node="a", pod="p", driver_name="d"}
        values: 0+0x10
      - series: registrar_problem{namespace="ns", daemonset="csi", node="a", pod="p", driver_name="d", code="DriverSocketRefused"}
        values: 1 1 stale _ 1 1 stale _
      - series: registrar_problem{namespace="ns", daemonset="csi", node="a", pod="p", driver_name="d", code="DriverSocketMissing"}
        values: _ _ 1 1 stale _ 1 1
      - series: registrar_problem{namespace="ns", daemonset="csi", node="a", pod="p", driver_name="d", code="PortOnLoopback"}
        values: 1+0x10
    alert_rule_test:
      - {eval_time: 4m, alertname: RegistrarDriverDown, exp_alerts: []}
      - eval_time: 7m
        alertname: RegistrarDriverDown
        exp_alerts:
          - exp_labels: {severity: critical, namespace: ns, daemonset: csi, node: a, code: DriverSocketRefused}
            exp_annotations:
              summary: The driver of ns/csi on a is down (DriverSocketRefused).
              runbook_url: https://github.com/registrar/registrar/blob/main/docs/troubleshooting.md#the-driver-is-down
          - exp_labels: {severity: critical, namespace: ns, daemonset: csi, node: a, code: DriverSocketMissing}
            exp_annotations:
              summary: The driver of ns/csi on a is down (DriverSocketMissing).
              runbook_url: https://github.com/registrar/registrar/blob/main/docs/troubleshooting.md#the-driver-is-down

  - name: a stuck taint fires, also if the Node cannot be read, unless another pod has removed it
    interval: 1m
    input_series:
      - series: registrar_registered{namespace="ns", daemonset="csi", node="a", pod="p", driver_name="d"}
        values: 1+0x20
      - series: registrar_driver_up{namespace="ns", daemonset="csi", node="a", pod="p", driver_name="d"}
        values: 1+0x20
      - series: registrar_problem{namespace="ns", daemonset="csi", node="a", pod="p", driver_name="d", code="StartupTaintStuck"}
        values: 1+0x17 stale
      - series: registrar_startup_taint_present{namespace="ns", daemonset="csi", node="a", pod="p", driver_name="d", key="k"}
        values: 1+0x17 0+0x2
      - series: registrar_problem{namespace="ns", daemonset="csi", node="unreadable", pod="p", driver_name="d", code="StartupTaintStuck"}
        values: 1+0x17 stale
      - series: registrar_problem{namespace="ns", daemonset="csi", node="removed", pod="p", driver_name="d", code="StartupTaintStuck"}
        values: 1+0x20
      - series: registrar_startup_taint_present{namespace="ns", daemonset="csi", node="removed", pod="other", driver_name="d", key="k"}
        values: 0+0x20
    alert_rule_test:
      - {eval_time: 4m, alertname: RegistrarStartupTaintStuck, exp_alerts: []}
      - eval_time: 6m
        alertname: RegistrarStartupTaintStuck
        exp_alerts:
          - exp_labels: {severity: critical, namespace: ns, daemonset: csi, node: a, driver_name: d, code: StartupTaintStuck}
            exp_annotations:
              summary: The startup taint of d cannot be removed from a.
              runbook_url: https://github.com/registrar/registrar/blob/main/docs/troubleshooting.md#startuptaintstuck
          - exp_labels: {severity: critical, namespace: ns, daemonset: csi, node: unreadable, driver_name: d, code: StartupTaintStuck}
            exp_annotations:
              summary: The startup taint of d cannot be removed from unreadable.
              runbook_url: https://github.com/registrar/registrar/blob/main/docs/troubleshooting.md#startuptaintstuck
      - {eval_time: 17m, alertname: RegistrarProblem, exp_alerts: []}
      - {eval_time: 19m, alertname: RegistrarStartupTaintStuck, exp_alerts: []}

  - name: an error on a working node is not critical, and a warning causes no alert
    interval: 1m
    input_series:
      - series: registrar_registered{namespace="ns", daemonset="csi", node="a", pod="p", driver_name="d"}
        values: 1+0x20
      - series: registrar_driver_up{namespace="ns", daemonset="csi", node="a", pod="p", driver_name="d"}
        values: 1+0x20
      - series: registrar_problem{namespace="ns", daemonset="csi", node="a", pod="p", driver_name="d", code="TopologyChanged"}
        values: 1+0x20
      - series: registrar_problem{namespace="ns", daemonset="csi", node="a", pod="p", driver_name="d", code="EndpointInRegistry"}
        values: 1+0x20
      - series: registrar_problem{namespace="ns", daemonset="csi", node="a", pod="p", driver_name="d", code="PortOnLoopback"}
        values: 1+0x20
    alert_rule_test:
      - {eval_time: 14m, alertname: RegistrarProblem, exp_alerts: []}
      - eval_time: 16m
        alertname: RegistrarProblem
        exp_alerts:
          - exp_labels: {severity: warning, namespace: ns, daemonset: csi, node: a, driver_name: d, code: TopologyChanged}
            exp_annotations:
              summary: The sidecar of ns/csi on a reports TopologyChanged.
              runbook_url: https://github.com/registrar/registrar/blob/main/docs/troubleshooting.md#topologychanged
      - {eval_time: 16m, alertname: RegistrarDriverNotRegistered, exp_alerts: []}
      - {eval_time: 16m, alertname: RegistrarDriverDown, exp_alerts: []}

  - name: a failing surge pod is quiet while the old pod serves
    interval: 1m
    input_series:
      - series: registrar_registered{namespace="ns", daemonset="csi", node="a", pod="old", driver_name="d"}
        values: 1+0x20
      - series: registrar_driver_up{namespace="ns", daemonset="csi", node="a", pod="old", driver_name="d"}
        values: 1+0x20
      - series: up{namespace="ns", daemonset="csi", node="a", pod="old", job="registrar"}
        values: 1+0x20
      - series: registrar_registered{namespace="ns", daemonset="csi", node="a", pod="new", driver_name="d"}
        values: 0+0x20
      - series: registrar_driver_up{namespace="ns", daemonset="csi", node="a", pod="new", driver_name="d"}
        values: 0+0x20
      - series: up{namespace="ns", daemonset="csi", node="a", pod="new", job="registrar"}
        values: 0+0x20
    alert_rule_test:
      - {eval_time: 15m, alertname: RegistrarDriverNotRegistered, exp_alerts: []}
      - {eval_time: 15m, alertname: RegistrarDriverDown, exp_alerts: []}
      - {eval_time: 15m, alertname: RegistrarMissing, exp_alerts: []}

  - name: registering every minute is flapping; kubelet restarts and rejections are not
    interval: 1m
    input_series:
      - series: registrar_registrations_total{namespace="ns", daemonset="csi", node="a", pod="p", driver_name="d", result="accepted"}
        values: 1+1x20 21+0x40
      - series: registrar_registrations_total{namespace="ns", daemonset="csi", node="b", pod="p", driver_name="d", result="accepted"}
        values: 1+0x5 2+0x5 3+0x50
      - series: registrar_registrations_total{namespace="ns", daemonset="csi", node="c", pod="p", driver_name="d", result="rejected"}
        values: 1+1x60
    alert_rule_test:
      - eval_time: 20m
        alertname: RegistrarFlapping
        exp_alerts:
          - exp_labels: {severity: warning, namespace: ns, daemonset: csi, node: a, driver_name: d}
            exp_annotations:
              summary: The kubelet on a keeps registering d again.
              runbook_url: https://github.com/registrar/registrar/blob/main/docs/troubleshooting.md#registration-is-flapping
      - {eval_time: 55m, alertname: RegistrarFlapping, exp_alerts: []}

  - name: a pod that does not respond is missing
    interval: 1m
    input_series:
      - series: up{namespace="ns", daemonset="csi", node="a", pod="p", job="registrar"}
        values: 0+0x12 1+0x5
    alert_rule_test:
      - {eval_time: 9m, alertname: RegistrarMissing, exp_alerts: []}
      - eval_time: 11m
        alertname: RegistrarMissing
        exp_alerts:
          - exp_labels: {severity: warning, namespace: ns, daemonset: csi, node: a}
            exp_annotations:
              summary: No sidecar of ns/csi responds on a.
              runbook_url: https://github.com/registrar/registrar/blob/main/docs/troubleshooting.md#the-sidecar-is-missing-from-a-node
      - {eval_time: 14m, alertname: RegistrarMissing, exp_alerts: []}

  - name: a pod that is gone is missing, unless it was replaced or its node went too
    interval: 1m
    input_series:
      - series: up{namespace="ns", daemonset="csi", node="a", pod="p", job="registrar"}
        values: 1 1 stale
      - series: up{namespace="ns", daemonset="csi", node="replaced", pod="old", job="registrar"}
        values: 1 1 stale
      - series: up{namespace="ns", daemonset="csi", node="replaced", pod="new", job="registrar"}
        values: _ _ 1+0x28
      - series: up{namespace="ns", daemonset="csi", node="removed", pod="p", job="registrar"}
        values: 1 1 stale
      - series: kube_node_info{node="replaced"}
        values: 1+0x30
      - series: kube_node_info{node="a"}
        values: 1+0x30
      - series: kube_daemonset_created{namespace="ns", daemonset="csi"}
        values: 1+0x30
    alert_rule_test:
      - {eval_time: 11m, alertname: RegistrarMissing, exp_alerts: []}
      - eval_time: 13m
        alertname: RegistrarMissing
        exp_alerts:
          - exp_labels: {severity: warning, namespace: ns, daemonset: csi, node: a}
            exp_annotations:
              summary: No sidecar of ns/csi responds on a.
              runbook_url: https://github.com/registrar/registrar/blob/main/docs/troubleshooting.md#the-sidecar-is-missing-from-a-node

  - name: an uninstalled driver is not missing
    interval: 1m
    input_series:
      - series: up{namespace="ns", daemonset="csi", node="a", pod="p", job="registrar"}
        values: 1 1 stale
      - series: kube_node_info{node="a"}
        values: 1+0x30
    alert_rule_test:
      - {eval_time: 20m, alertname: RegistrarMissing, exp_alerts: []}
