# Both sidecars come from the driver's own image, which has a shell. Their flags are in command.
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: bundled}
spec:
  selector: {matchLabels: {app: bundled}}
  template:
    metadata: {labels: {app: bundled}}
    spec:
      containers:
        - name: node
          image: registry.example/lvm-with-sidecars:v1
          command: [/lvm-node, --csi-socket=/run/lvm/csi.sock]
          startupProbe:
            tcpSocket: {port: 9808}
          livenessProbe:
            exec:
              command: [sh, -c, "curl -f http://localhost:9808/healthz || exit 1"]
        - name: csi-registrar
          image: registry.example/lvm-with-sidecars:v1
          command:
            - /usr/bin/node-driver-registrar
            - -v=2
            - -logtostderr
            - -csi-address
            - /run/lvm/csi.sock
            - -kubelet-registration-path
            - /var/lib/kubelet/plugins/lvm/csi.sock
            - -http-endpoint
            - :9809
            - -v=5
          livenessProbe:
            exec:
              command: [test, -S, /registration/lvm-reg.sock]
            periodSeconds: 60
          lifecycle:
            preStop:
              exec:
                command:
                  - /bin/sh
                  - -c
                  - |
                    rm -rf /registration/lvm-reg.sock /run/lvm/csi.sock
        - name: health
          image: registry.example/lvm-with-sidecars:v1
          command: [/livenessprobe, --csi-address=/run/lvm/csi.sock]
