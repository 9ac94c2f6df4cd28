# Updates with no gap: the new pod starts and takes over the registration before the old one stops.
#
# The driver has to hand over its own socket too: it renames a new socket over the old one, and
# leaves a successor's socket alone when it exits. With hostNetwork the two pods would want the
# same port, so use the exec probes of ../host-network.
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
