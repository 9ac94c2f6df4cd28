# Mounts the service account's token in the sidecar alone. An automatic mount would give it to the driver too.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
  - patch: |
      apiVersion: apps/v1
      kind: DaemonSet
      metadata:
        name: sample-csi
        namespace: kube-system
      spec:
        template:
          spec:
            serviceAccountName: sample-csi
            automountServiceAccountToken: false
            containers:
              - name: driver # keeps the order of the containers
              - name: registrar
                env:
                  # From Kubernetes 1.30 the token has the Node's name, and this can be left out.
                  - name: NODE_NAME
                    valueFrom:
                      fieldRef:
                        fieldPath: spec.nodeName
                volumeMounts:
                  - name: registrar-token
                    mountPath: /var/run/secrets/kubernetes.io/serviceaccount
                    readOnly: true
            volumes:
              - name: registrar-token
                projected:
                  sources:
                    - serviceAccountToken:
                        path: token
                    - configMap:
                        name: kube-root-ca.crt
                        items:
                          - key: ca.crt
                            path: ca.crt
