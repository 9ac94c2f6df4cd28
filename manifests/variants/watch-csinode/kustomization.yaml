# The sidecar restores a lost CSINode entry, and its doctor explains volumes that wait to be attached.
# To combine it with other variants, see docs/cluster-view.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../../csi-driver
  - rbac.yaml
components:
  - ../../components/sidecar-token
patches:
  - target:
      kind: DaemonSet
    patch: |
      - op: add
        path: /spec/template/spec/containers/1/args/-
        value: --watch-csinode
