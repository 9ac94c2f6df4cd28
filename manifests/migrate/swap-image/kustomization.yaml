# The same container with another image. Its flags, probes and mounts stay as they are.
# With no readiness probe, it exits on a fault as upstream does.
# Copy this directory, and edit the lines that have a capitalized comment.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
images:
  - name: .*node-driver-registrar # from any registry
    newName: localhost/registrar # Where you pushed the image
    newTag: local # Its tag
