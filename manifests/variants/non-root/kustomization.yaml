# The sidecar without root. The kubelet's registry belongs to root, but it watches subdirectories
# too, so an init container gives one to the sidecar's user. That user also needs access to the
# plugin's socket.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../../device-plugin
patches:
  - patch: |
      apiVersion: apps/v1
      kind: DaemonSet
      metadata:
        name: sample-device
        namespace: kube-system
      spec:
        template:
          spec:
            securityContext:
              runAsUser: 65532
              runAsGroup: 65532
            initContainers:
              - name: chown
                image: busybox:1.37
                command: [chown, "65532:65532", /plugin, /registration]
                securityContext:
                  runAsUser: 0
                  allowPrivilegeEscalation: false
                  capabilities:
                    drop: [ALL]
                    add: [CHOWN]
                volumeMounts:
                  - name: plugin-dir
                    mountPath: /plugin
                  - name: registration-dir
                    mountPath: /registration
            volumes:
              - name: registration-dir
                hostPath:
                  path: /var/lib/kubelet/plugins_registry/sample-device
                  type: DirectoryOrCreate
