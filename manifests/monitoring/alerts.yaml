# Every rule takes the best of a node's pods, since two of them overlap during a surge update.
#
# The first two rules have one series for each problem code, or one with no code if there is none.
# A code counts for 5 minutes after it was last seen. Otherwise a driver in a crash loop, which
# alternates between codes, would restart the "for" period each time.
groups:
  - name: registrar
    rules:
      # Quiet while the driver is down: that is the cause, and has its own alert.
      # The codes that are left out are warnings, or cannot prevent a registration.
      - alert: RegistrarDriverNotRegistered
        expr: |
          (
            max by (namespace, daemonset, node, driver_name, code) (max_over_time(
              registrar_problem{code!~"EndpointInRegistry|Port.*|Attach.*|APIUnavailable|StartupTaintStuck"}[5m]
            ))
            or ignoring (code) max by (namespace, daemonset, node, driver_name) (registrar_registered)
          )
          and ignoring (code) max by (namespace, daemonset, node, driver_name) (registrar_registered) == 0
          and ignoring (code) max by (namespace, daemonset, node, driver_name) (registrar_driver_up) == 1
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: The kubelet on {{ $labels.node }} has not accepted {{ $labels.driver_name }}{{ with $labels.code }} ({{ . }}){{ end }}.
          runbook_url: https://github.com/registrar/registrar/blob/main/docs/troubleshooting.md#the-driver-is-not-registered

      # No driver_name here: it is empty when the driver never started.
      - alert: RegistrarDriverDown
        expr: |
          (
            max by (namespace, daemonset, node, code) (max_over_time(registrar_problem{code=~"Driver.*|EndpointShared"}[5m]))
            or ignoring (code) max by (namespace, daemonset, node) (registrar_driver_up)
          )
          and ignoring (code) max by (namespace, daemonset, node) (registrar_driver_up) == 0
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: The driver of {{ $labels.namespace }}/{{ $labels.daemonset }} on {{ $labels.node }} is down{{ with $labels.code }} ({{ . }}){{ end }}.
          runbook_url: https://github.com/registrar/registrar/blob/main/docs/troubleshooting.md#the-driver-is-down

      # The driver works, but no pod can be scheduled to the node. Quiet if another pod sees that the taint is gone.
      - alert: RegistrarStartupTaintStuck
        expr: |
          max by (namespace, daemonset, node, driver_name, code) (registrar_problem{code="StartupTaintStuck"})
          unless on (namespace, daemonset, node) max by (namespace, daemonset, node) (registrar_startup_taint_present) == 0
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: The startup taint of {{ $labels.driver_name }} cannot be removed from {{ $labels.node }}.
          runbook_url: https://github.com/registrar/registrar/blob/main/docs/troubleshooting.md#startuptaintstuck

      # An error while the driver is registered and up, such as a changed topology. Warnings cause no alert.
      - alert: RegistrarProblem
        expr: |
          max by (namespace, daemonset, node, driver_name, code) (
            registrar_problem{code!~"EndpointInRegistry|PortOnLoopback|StartupTaintStuck"}
          )
          and on (namespace, daemonset, node) max by (namespace, daemonset, node) (registrar_registered * registrar_driver_up) == 1
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: The sidecar of {{ $labels.namespace }}/{{ $labels.daemonset }} on {{ $labels.node }} reports {{ $labels.code }}.
          runbook_url: https://github.com/registrar/registrar/blob/main/docs/troubleshooting.md#{{ $labels.code | toLower }}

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

      # Either the pod does not respond, or it is gone while its node and its DaemonSet remain.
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
          summary: No sidecar of {{ $labels.namespace }}/{{ $labels.daemonset }} responds on {{ $labels.node }}.
          runbook_url: https://github.com/registrar/registrar/blob/main/docs/troubleshooting.md#the-sidecar-is-missing-from-a-node
