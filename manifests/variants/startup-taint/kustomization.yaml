# Removes the taint sample.example.com/agent-not-ready from a node once its driver is registered and ready.
# docs/startup-taint.md shows how to have new nodes start with that taint.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../../csi-driver
  - serviceaccount.yaml
components:
  - ../../components/sidecar-token
  - ../../components/startup-taint
