# Every rule takes the best of a node's pods, since two of them overlap during a surge update.
groups:
  - name: registrar
    rules:
      # Quiet while the driver is down: that is the cause, and has its own alert.
      - alert: RegistrarDriverNotRegistered
        expr: |
          max by (namespace, daemonset, node, driver_name) (registrar_registered) == 0
          and
          max by (namespace, daemonset, node, driver_name) (registrar_driver_up) == 1
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: The kubelet on {{ $labels.node }} has not accepted {{ $labels.driver_name }}.
          runbook_url: https://github.com/registrar/registrar/blob/main/docs/troubleshooting.md#the-driver-is-not-registered

      # No driver_name here: it is empty when the driver never started.
      - alert: RegistrarDriverDown
        expr: max by (namespace, daemonset, node) (registrar_driver_up) == 0
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: The driver of {{ $labels.namespace }}/{{ $labels.daemonset }} on {{ $labels.node }} is down.
          runbook_url: https://github.com/registrar/registrar/blob/main/docs/troubleshooting.md#the-driver-is-down

      # A driver is accepted once, and again only after a repair or a restart of the kubelet.
      - alert: RegistrarFlapping
        expr: |
          max by (namespace, daemonset, node, driver_name) (
            increase(registrar_registrations_total{result="accepted"}[30m])
          ) > 5
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: The kubelet on {{ $labels.node }} keeps registering {{ $labels.driver_name }} again.
          runbook_url: https://github.com/registrar/registrar/blob/main/docs/troubleshooting.md#registration-is-flapping

      # Either the pod does not answer, or it is gone while its node and its DaemonSet remain.
      # Only kube-state-metrics can tell the second case from a scale-down.
      - alert: RegistrarMissing
        expr: |
          max by (namespace, daemonset, node) (up{job="registrar"}) == 0
          or (
            max by (namespace, daemonset, node) (last_over_time(up{job="registrar"}[3h]))
            unless on (namespace, daemonset, node) up{job="registrar"}
            and on (node) kube_node_info
            and on (namespace, daemonset) kube_daemonset_created
          )
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: No sidecar of {{ $labels.namespace }}/{{ $labels.daemonset }} answers on {{ $labels.node }}.
          runbook_url: https://github.com/registrar/registrar/blob/main/docs/troubleshooting.md#the-sidecar-is-missing-from-a-node
