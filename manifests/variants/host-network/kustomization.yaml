# For a hostNetwork pod with no port to spare. The sidecar opens none and is probed by exec.
# It then has no metrics, and the driver has no liveness probe: both need the port.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../../csi-driver
patches:
  - patch: |
      apiVersion: apps/v1
      kind: DaemonSet
      metadata:
        name: sample-csi
        namespace: kube-system
      spec:
        template:
          spec:
            hostNetwork: true
            containers:
              - name: driver
                livenessProbe: null
              - name: registrar
                args:
                  - --csi-address=/csi/csi.sock
                  - --kubelet-registration-path=$(KUBELET_ROOT)/plugins/sample.example.com/csi.sock
                  - --driver-in-pod
                ports: null
                livenessProbe:
                  httpGet: null
                  exec:
                    command: [/registrar, check, live]
                readinessProbe:
                  httpGet: null
                  exec:
                    command: [/registrar, check, ready]
