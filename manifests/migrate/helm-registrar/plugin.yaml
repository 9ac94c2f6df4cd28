# A Helm 4 post-renderer that runs kubectl registrar migrate. It needs kubectl-registrar on the PATH.
#
#   helm plugin install manifests/migrate/helm-registrar
#   helm upgrade RELEASE CHART --post-renderer registrar --post-renderer-args --image=IMAGE
apiVersion: v1
type: postrenderer/v1
name: registrar
version: 1.0.0
runtime: subprocess
runtimeConfig:
  platformCommand:
    - command: kubectl-registrar
      args: [migrate]
