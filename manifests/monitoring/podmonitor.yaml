# Scrapes every container port named "registrar", so one PodMonitor serves all drivers.
# It gives the same labels as scrape-config.yaml.
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: registrar
  namespace: kube-system
spec:
  namespaceSelector:
    any: true
  selector: {}
  podMetricsEndpoints:
    - port: registrar
      interval: 30s
      relabelings:
        - sourceLabels: [__meta_kubernetes_pod_node_name]
          targetLabel: node
        - sourceLabels: [__meta_kubernetes_pod_controller_name]
          targetLabel: daemonset
        - replacement: registrar
          targetLabel: job
---
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: registrar-monitor
  namespace: kube-system
spec:
  namespaceSelector:
    any: true
  selector:
    matchLabels:
      app.kubernetes.io/name: registrar-monitor
  podMetricsEndpoints:
    - port: monitor
      interval: 15s
      relabelings:
        # The monitor's own "namespace" label names the stuck object's namespace.
        - regex: namespace
          action: labeldrop
        - replacement: registrar-monitor
          targetLabel: job
