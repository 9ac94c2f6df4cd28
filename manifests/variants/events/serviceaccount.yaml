apiVersion: v1
kind: ServiceAccount
metadata:
  name: sample-csi
  namespace: kube-system
