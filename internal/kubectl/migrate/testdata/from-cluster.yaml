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
              path: /healthz
              port: healthz
              scheme: HTTP
          name: plugin
          ports:
          - containerPort: 9808
            hostPort: 9808
            name: healthz
            protocol: TCP
        - args:
          - --kubelet-registration-path=/var/lib/kubelet/plugins/disk/socket
          image: registry.example/csi-node-driver-registrar:v2.17.0
          name: registrar
          resources: {}
        - image: registry.example/livenessprobe:v2.19.0
          name: liveness-probe
        hostNetwork: true
  status:
    currentNumberScheduled: 1
    desiredNumberScheduled: 1
    numberMisscheduled: 0
    numberReady: 1
kind: List
metadata:
  resourceVersion: ""
