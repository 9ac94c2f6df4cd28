# Updates with no gap: the new pod starts and takes over the registration before the old one stops.
#
# It is unsafe for a driver that runs FUSE in its pod, or has state that two processes cannot share.
# With hostNetwork the two pods would want the same port, so use the exec probes of ../host-network.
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
