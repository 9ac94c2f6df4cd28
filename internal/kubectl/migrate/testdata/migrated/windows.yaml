# An ordinary Windows pod, whose sidecars spell one socket in two ways.
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: windows}
spec:
  selector: {matchLabels: {app: windows}}
  template:
    metadata: {labels: {app: windows}}
    spec:
      nodeSelector: {kubernetes.io/os: windows}
      containers:
        - name: plugin
          image: registry.example/disk:v1
          args: ["--endpoint=unix:/csi/csi.sock"]
          volumeMounts: [{name: plugin-dir, mountPath: 'C:\csi'}]
          livenessProbe: {httpGet: {path: /healthz/driver, port: 29603}}
        - name: node-driver-registrar
          image: registry.example/registrar:v1
          args:
            - --csi-address=unix://C:\\csi\\csi.sock
            - --kubelet-registration-path=C:\\var\\lib\\kubelet\\plugins\\disk\\csi.sock
            - --http-endpoint=:29603
          volumeMounts: [{name: plugin-dir, mountPath: 'C:\csi'}]
          ports:
            - name: registrar
              containerPort: 29603
              protocol: TCP
          livenessProbe:
            httpGet:
              path: /healthz
              port: 29603
            timeoutSeconds: 5
          readinessProbe:
            httpGet:
              path: /readyz
              port: 29603
            timeoutSeconds: 5
            periodSeconds: 5
      volumes:
        - {name: plugin-dir, hostPath: {path: 'C:\var\lib\kubelet\plugins\disk\'}}
---
# A HostProcess pod. Only the registrar has a mount at the socket's directory.
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: hostprocess}
spec:
  selector: {matchLabels: {app: hostprocess}}
  template:
    metadata: {labels: {app: hostprocess}}
    spec:
      hostNetwork: true
      securityContext: {windowsOptions: {hostProcess: true}}
      containers:
        - name: node-driver-registrar
          image: registry.example/registrar:v1
          command: [csi-node-driver-registrar.exe]
          args:
            - --csi-address=unix://C:\\var\\lib\\kubelet\\plugins\\disk\\csi.sock
            - --kubelet-registration-path=C:\\var\\lib\\kubelet\\plugins\\disk\\csi.sock
            - --plugin-registration-path=C:\\var\\lib\\kubelet\\plugins_registry\\
            - --http-endpoint=:9808
          volumeMounts: [{name: probe-dir, mountPath: 'C:\var\lib\kubelet\plugins\disk'}]
          ports:
            - name: registrar
              containerPort: 9808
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
        - name: plugin
          image: registry.example/disk:v1
          env: [{name: CSI_ENDPOINT, value: 'unix://C:\var\lib\kubelet\plugins\disk\csi.sock'}]
      volumes: [{name: probe-dir, emptyDir: {}}]
---
# A HostProcess pod with no port and no command. Its driver is a service on the host.
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: hostprocess-portless}
spec:
  selector: {matchLabels: {app: hostprocess-portless}}
  template:
    metadata: {labels: {app: hostprocess-portless}}
    spec:
      hostNetwork: true
      securityContext: {windowsOptions: {hostProcess: true}}
      containers:
        - name: node-driver-registrar
          image: registry.example/registrar:v1
          args: [--kubelet-registration-path=/var/lib/kubelet/plugins/smb/csi.sock, --probe-timeout=2m, --shutdown-timeout=0s]
          livenessProbe:
            exec:
              command: [registrar.exe, check, live]
            timeoutSeconds: 5
          readinessProbe:
            exec:
              command: [registrar.exe, check, ready]
            timeoutSeconds: 5
            periodSeconds: 5
---
# DaemonSet windows:
#   node-driver-registrar: set the image to registry.example/registrar:v1
#   node-driver-registrar: set --http-endpoint=:29603
#   plugin: pointed the livenessProbe at /healthz/driver on port 29603
#   plugin: removed the port 29603
#   node-driver-registrar: declared the port 29603 with the name "registrar"
#   removed the container liveness-probe
#   node-driver-registrar: set the livenessProbe to /healthz on port 29603
#   node-driver-registrar: set the readinessProbe to /readyz on port 29603
# DaemonSet hostprocess:
#   node-driver-registrar: set the image to registry.example/registrar:v1
#   node-driver-registrar: set --http-endpoint=:9808
#   node-driver-registrar: declared the port 9808 with the name "registrar"
#   removed the container liveness-probe
#   node-driver-registrar: set the livenessProbe to /healthz on port 9808
#   node-driver-registrar: set the readinessProbe to /readyz on port 9808
# warning: DaemonSet hostprocess: found no probe that uses liveness-probe; a script or client that calls port 9808 must use /healthz/driver in place of /healthz
# DaemonSet hostprocess-portless:
#   node-driver-registrar: set the image to registry.example/registrar:v1
#   node-driver-registrar: set the livenessProbe to run registrar.exe check live
#   node-driver-registrar: set --probe-timeout=2m
#   node-driver-registrar: set the readinessProbe to run registrar.exe check ready
#   node-driver-registrar: set --shutdown-timeout=0s
