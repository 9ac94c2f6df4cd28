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
          ports: [{name: healthz, containerPort: 29603, protocol: TCP}]
          livenessProbe: {httpGet: {path: /healthz, port: healthz}}
        - name: node-driver-registrar
          image: registry.example/csi-node-driver-registrar:v2.17.0
          args:
            - --csi-address=unix://C:\\csi\\csi.sock
            - --kubelet-registration-path=C:\\var\\lib\\kubelet\\plugins\\disk\\csi.sock
          volumeMounts: [{name: plugin-dir, mountPath: 'C:\csi'}]
        - name: liveness-probe
          image: registry.example/livenessprobe:v2.19.0
          args: ["--csi-address=unix:/csi/csi.sock", --health-port=29603]
          volumeMounts: [{name: plugin-dir, mountPath: /csi}]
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
          image: registry.example/csi-node-driver-registrar:v2.17.0
          command: [csi-node-driver-registrar.exe]
          args:
            - --csi-address=unix://C:\\var\\lib\\kubelet\\plugins\\disk\\csi.sock
            - --kubelet-registration-path=C:\\var\\lib\\kubelet\\plugins\\disk\\csi.sock
            - --plugin-registration-path=C:\\var\\lib\\kubelet\\plugins_registry\\
          volumeMounts: [{name: probe-dir, mountPath: 'C:\var\lib\kubelet\plugins\disk'}]
        - name: liveness-probe
          image: registry.example/livenessprobe:v2.19.0
          command: [livenessprobe.exe]
          args: ['--csi-address=unix://C:\var\lib\kubelet\plugins\disk\csi.sock']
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
          image: registry.example/csi-node-driver-registrar:v2.17.0
          args: [--kubelet-registration-path=/var/lib/kubelet/plugins/smb/csi.sock]
