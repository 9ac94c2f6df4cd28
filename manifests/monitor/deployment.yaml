apiVersion: apps/v1
kind: Deployment
metadata:
  name: registrar-monitor
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: registrar-monitor
  template:
    metadata:
      labels:
        app.kubernetes.io/name: registrar-monitor
    spec:
      serviceAccountName: registrar-monitor
      nodeSelector:
        kubernetes.io/os: linux
      # The monitor has to report a node that dies, so it leaves its own after 30 s, and not after the usual 5 minutes.
      tolerations:
        - {key: node.kubernetes.io/not-ready, operator: Exists, effect: NoExecute, tolerationSeconds: 30}
        - {key: node.kubernetes.io/unreachable, operator: Exists, effect: NoExecute, tolerationSeconds: 30}
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: monitor
          image: localhost/registrar:local-monitor
          command: [/kubectl-registrar, monitor]
          ports:
            - name: monitor
              containerPort: 9810
          livenessProbe:
            httpGet: {path: /livez, port: monitor}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: monitor}
            timeoutSeconds: 5
          # There is no memory limit, because memory grows with the cluster. docs/benchmarks.md has a large one's.
          resources:
            requests: {cpu: 10m, memory: 64Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
