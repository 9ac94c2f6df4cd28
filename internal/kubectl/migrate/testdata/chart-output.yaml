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
        container.apparmor.security.beta.kubernetes.io/liveness-probe: runtime/default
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
            - name: healthz
              containerPort: 9808
              protocol: TCP
            - name: metrics   # stays
              containerPort: 3302
          livenessProbe:
            httpGet:
              path: /healthz # served by a sidecar
              port: healthz
            failureThreshold: 5
          readinessProbe:
            httpGet: {path: /healthz, port: healthz}
          resources:

        # Registers the driver.
        - name: node-driver-registrar
          image: "registry.example/sig-storage/csi-node-driver-registrar:v2.17.0"
          args:
          - --csi-address=$(ADDRESS)
          - --kubelet-registration-path=$(DRIVER_REG_SOCK_PATH)
          - --http-endpoint=0.0.0.0:9809
          - --v=2
          env:
            - {name: ADDRESS, value: /csi/csi.sock}
            - {name: DRIVER_REG_SOCK_PATH, value: /var/lib/kubelet/plugins/disk.example.com/csi.sock}
          ports:
            - name: healthz-ndr
              containerPort: 9809
          livenessProbe:
            httpGet:
              path: /healthz
              port: healthz-ndr
            initialDelaySeconds: 30
          volumeMounts:
            - {name: plugin-dir, mountPath: /csi}

        # Checks the driver.
        - name: liveness-probe
          image: registry.example/sig-storage/livenessprobe:v2.19.0
          args:
            - --csi-address=unix:///plugin/csi.sock
            - --probe-timeout=9s
          volumeMounts:
            - {name: plugin-dir, mountPath: /plugin/}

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
