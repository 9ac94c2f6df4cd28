# Records the sidecar's problems as Events, which kubectl describe shows on the driver's pod.
# To combine it with other variants, see docs/cluster-view.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../../csi-driver
  - serviceaccount.yaml
components:
  - ../../components/sidecar-token
  - ../../components/events
