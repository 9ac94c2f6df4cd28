# For nodes that enforce SELinux, such as RHEL and OpenShift.
#
# The policy does not let an ordinary container connect to a privileged driver's socket, or create
# a socket in the kubelet's directory. spc_t is the type of a privileged container. The sidecar
# gets only that: it keeps its read-only root and its seccomp profile, and has no capabilities.
#
# On OpenShift, the pod's service account needs the "privileged" SecurityContextConstraints, as it
# does for the driver. If your policy has no spc_t, make the sidecar privileged instead.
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
            containers:
              - name: registrar
                securityContext:
                  seLinuxOptions:
                    type: spc_t
                    level: s0
