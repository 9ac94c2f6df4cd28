# Runs "kubectl registrar monitor": see docs/monitoring.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: kube-system
resources:
  - rbac.yaml
  - deployment.yaml
images:
  - name: localhost/registrar
    newName: localhost/registrar # where you pushed the image
    newTag: local-monitor
