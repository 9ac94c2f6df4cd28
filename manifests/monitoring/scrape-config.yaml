# Scrapes every container port named "registrar", so one job serves all drivers.
# The alerts and the dashboard rely on the job's name and on these labels.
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
