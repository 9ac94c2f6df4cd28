# Updates with no gap: the new pod starts, and takes over once its driver works, before the old one stops.
# kubectl registrar migrate --surge makes the same change to your driver, and also handles hostNetwork.
#
# It is unsafe for a driver that runs FUSE in its pod, or has state that two processes cannot share.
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
        updateStrategy:
          type: RollingUpdate
          rollingUpdate:
            maxSurge: 1
            maxUnavailable: 0
        template:
          spec:
            containers:
              - name: driver
                args:
                  # Each pod's driver has a socket of its own.
                  - --endpoint=/csi/$(POD_UID)-csi.sock
                  - --name=sample.example.com
                  - --node-id=$(NODE_NAME)
                env:
                  - name: POD_UID
                    valueFrom: {fieldRef: {fieldPath: metadata.uid}}
              - name: registrar
                args:
                  - --csi-address=/csi/$(POD_UID)-csi.sock
                  # The kubelet dials this link, which the sidecar moves from the old driver to the new one.
                  - --link-endpoint=/csi/csi.sock
                  - --kubelet-registration-path=$(KUBELET_ROOT)/plugins/sample.example.com/csi.sock
                  - --http-endpoint=:9808
                  - --driver-in-pod
                env:
                  - name: POD_UID
                    valueFrom: {fieldRef: {fieldPath: metadata.uid}}
