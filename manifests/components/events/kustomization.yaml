# Adds --emit-events and its Role. It needs ../sidecar-token.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
  - rbac.yaml
patches:
  - target:
      kind: DaemonSet
    patch: |
      - op: add
        path: /spec/template/spec/containers/1/args/-
        value: --emit-events
