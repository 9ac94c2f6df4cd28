apiVersion: v1
items:
- apiVersion: apps/v1
  kind: DaemonSet
  metadata:
    creationTimestamp: "2026-01-05T10:00:00Z"
    generation: 3
    name: running
    namespace: default
    uid: 0b1f6c1e-58a7-4f0c-9d56-3f2a1c7e9b44
  spec:
    selector:
      matchLabels:
        app: running
    template:
      metadata:
        creationTimestamp: null
        labels:
          app: running
      spec:
        containers:
        - image: registry.example/disk:v1
          livenessProbe:
            httpGet:
              path: /healthz/driver
              port: 9808
              scheme: HTTP
          name: plugin
        - args:
          - --kubelet-registration-path=/var/lib/kubelet/plugins/disk/socket
          - --http-endpoint=:9808
          image: registry.example/registrar:v1
          name: registrar
          resources: {}
          ports:
          - name: registrar
            containerPort: 9808
            hostPort: 9808
            protocol: TCP
          livenessProbe:
            httpGet:
              path: /healthz
              port: 9808
            timeoutSeconds: 5
          readinessProbe:
            httpGet:
              path: /readyz
              port: 9808
            timeoutSeconds: 5
            periodSeconds: 5
        hostNetwork: true
  status:
    currentNumberScheduled: 1
    desiredNumberScheduled: 1
    numberMisscheduled: 0
    numberReady: 1
kind: List
metadata:
  resourceVersion: ""
---
# DaemonSet default/running:
#   registrar: set the image to registry.example/registrar:v1
#   registrar: set --http-endpoint=:9808
#   plugin: pointed the livenessProbe at /healthz/driver on port 9808
#   plugin: removed the port 9808
#   registrar: declared the port 9808 with the name "registrar"
#   removed the container liveness-probe
#   registrar: set the livenessProbe to /healthz on port 9808
#   registrar: set the readinessProbe to /readyz on port 9808
# warning: DaemonSet default/running: this object was read from a cluster: send it back with kubectl replace, because kubectl apply may keep the old container and port
