# Adds --startup-taint, its RBAC rules and the admission policy that limits them. It needs ../sidecar-token.
# To use another key, change it here and in rbac.yaml.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
  - policy.yaml
  - rbac.yaml
configurations:
  - name-reference.yaml
patches:
  - target:
      kind: DaemonSet
    patch: |
      - op: add
        path: /spec/template/spec/containers/1/args/-
        value: --startup-taint=sample.example.com/agent-not-ready
