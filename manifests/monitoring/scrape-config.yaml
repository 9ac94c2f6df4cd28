# The first job scrapes every container port named "registrar", so it serves all drivers. The second scrapes the monitor.
# The alerts and the dashboard rely on the jobs' names and on these labels.
scrape_configs:
  - job_name: registrar
    scrape_interval: 30s
    kubernetes_sd_configs:
      - role: pod
    relabel_configs:
      - source_labels: [__meta_kubernetes_pod_container_port_name]
        regex: registrar
        action: keep
      - source_labels: [__meta_kubernetes_pod_node_name]
        target_label: node
      - source_labels: [__meta_kubernetes_pod_controller_name]
        target_label: daemonset
      - source_labels: [__meta_kubernetes_namespace]
        target_label: namespace
      - source_labels: [__meta_kubernetes_pod_name]
        target_label: pod
  # The monitor's own "namespace" label names the stuck object's namespace, so this job must not set one.
  - job_name: registrar-monitor
    scrape_interval: 15s
    kubernetes_sd_configs:
      - role: pod
    relabel_configs:
      - source_labels: [__meta_kubernetes_pod_label_app_kubernetes_io_name, __meta_kubernetes_pod_container_port_name]
        regex: registrar-monitor;monitor
        action: keep
