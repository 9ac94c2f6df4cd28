# Gives the sidecar the cluster's view: it restores a lost CSINode entry, and its doctor explains
# volumes that wait on attach. Nothing else in the sidecar uses the API server.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../../csi-driver
  - rbac.yaml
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
            serviceAccountName: sample-csi
            automountServiceAccountToken: true
            containers:
              - name: driver
              - name: registrar
                env:
                  - name: NODE_NAME
                    valueFrom:
                      fieldRef:
                        fieldPath: spec.nodeName
  - target:
      kind: DaemonSet
    patch: |
      - op: add
        path: /spec/template/spec/containers/1/args/-
        value: --watch-csinode
