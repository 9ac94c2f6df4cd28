# For a kubelet whose --root-dir is not /var/lib/kubelet.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../../csi-driver
patches:
  - target:
      kind: DaemonSet
    patch: |
      - op: replace
        path: /spec/template/spec/volumes/0/hostPath/path
        value: /var/lib/k0s/kubelet # the one place to set it
replacements:
  - source:
      kind: DaemonSet
      fieldPath: spec.template.spec.volumes.[name=kubelet-root].hostPath.path
    targets:
      - select:
          kind: DaemonSet
        fieldPaths:
          - spec.template.spec.containers.[name=driver].volumeMounts.[name=kubelet-root].mountPath
          - spec.template.spec.containers.[name=registrar].env.[name=KUBELET_ROOT].value
      - select:
          kind: DaemonSet
        fieldPaths:
          - spec.template.spec.volumes.[name=plugin-dir].hostPath.path
          - spec.template.spec.volumes.[name=registration-dir].hostPath.path
        options: # replace only what comes before "/plugins"
          delimiter: /plugins
          index: 0
