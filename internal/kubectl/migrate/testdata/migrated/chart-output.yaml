---
# Source: disk/templates/csidriver.yaml
apiVersion: storage.k8s.io/v1
kind: CSIDriver
metadata:
  name: disk.example.com
spec:
  nodeAllocatableUpdatePeriodSeconds: 10
---
# Source: disk/templates/optional.yaml
---
# Source: disk/templates/node.yaml
# A named port with a protocol on the host network, and a second port for the registrar.
kind: DaemonSet
apiVersion: apps/v1
metadata:
  name: disk-node
spec:
  selector: {matchLabels: {app: disk-node}}
  template:
    metadata:
      labels: {app: disk-node}
      annotations:
        description: >
          Folded text, which an encoder
          would wrap again.
    spec:
      hostNetwork: true
      terminationGracePeriodSeconds: 120
      containers:
        - name: plugin
          image: registry.example/disk:v1
          args: [--endpoint=unix:/csi/csi.sock]
          volumeMounts: [{name: plugin-dir, mountPath: /csi}]
          ports:
            - name: metrics   # stays
              containerPort: 3302
          livenessProbe:
            httpGet:
              path: /healthz/driver # served by a sidecar
              port: 9808
            failureThreshold: 5
          readinessProbe:
            httpGet: {path: /healthz/driver, port: 9808}
          resources:

        # Registers the driver.
        - name: node-driver-registrar
          image: "registry.example/registrar:v1"
          args:
          - --csi-address=$(ADDRESS)
          - --kubelet-registration-path=$(DRIVER_REG_SOCK_PATH)
          - --http-endpoint=:9808
          - --v=2
          - --probe-timeout=9s
          - --track-volume-limit=false
          - --driver-in-pod
          - --shutdown-timeout=115s
          env:
            - {name: ADDRESS, value: /csi/csi.sock}
            - {name: DRIVER_REG_SOCK_PATH, value: /var/lib/kubelet/plugins/disk.example.com/csi.sock}
          ports:
            - name: registrar
              containerPort: 9808
              protocol: TCP
          livenessProbe:
            httpGet:
              path: /healthz
              port: 9808
            initialDelaySeconds: 30
          volumeMounts:
            - {name: plugin-dir, mountPath: /csi}
          readinessProbe:
            httpGet:
              path: /readyz
              port: 9808
            timeoutSeconds: 5
            periodSeconds: 5

      # The driver creates its socket here.
      volumes:
        - name: plugin-dir
          hostPath: {path: /var/lib/kubelet/plugins/disk.example.com/}
---
# Source: disk/templates/controller.yaml
apiVersion: apps/v1
kind: Deployment
metadata:
    name: disk-controller
spec:
    selector: {matchLabels: {app: disk-controller}}
    template:
        metadata: {labels: {app: disk-controller}}
        spec:
            containers:
            -   name: plugin
                image: registry.example/disk:v1
                livenessProbe: {httpGet: {path: /healthz, port: 9808}}
            -   name: liveness-probe
                image: registry.example/sig-storage/livenessprobe:v2.19.0
---
# DaemonSet disk-node:
#   node-driver-registrar: set the image to registry.example/registrar:v1
#   node-driver-registrar: set --http-endpoint=:9808
#   node-driver-registrar: set --probe-timeout=9s
#   plugin: pointed the livenessProbe at /healthz/driver on port 9808
#   plugin: pointed the readinessProbe at /healthz/driver on port 9808
#   node-driver-registrar: pointed the livenessProbe at /healthz on port 9808
#   plugin: removed the port 9808
#   node-driver-registrar: removed the port 9809
#   node-driver-registrar: declared the port 9808 with the name "registrar"
#   removed the container liveness-probe
#   removed the annotation container.apparmor.security.beta.kubernetes.io/liveness-probe
#   node-driver-registrar: set --track-volume-limit=false
#   node-driver-registrar: set the readinessProbe to /readyz on port 9808
#   node-driver-registrar: set --driver-in-pod
#   node-driver-registrar: set --shutdown-timeout=115s
