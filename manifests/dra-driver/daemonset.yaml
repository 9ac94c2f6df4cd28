# A DRA driver that only serves its socket. Publishing ResourceSlices stays the driver's job.
# Both sockets are named after the pod, so that two pods can overlap during an update.
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: sample-dra
  namespace: kube-system
spec:
  updateStrategy:
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  selector:
    matchLabels:
      app.kubernetes.io/name: sample-dra
  template:
    metadata:
      labels:
        app.kubernetes.io/name: sample-dra
      annotations:
        cluster-autoscaler.kubernetes.io/enable-ds-eviction: "false"
    spec:
      nodeSelector:
        kubernetes.io/os: linux
      tolerations:
        - operator: Exists
      priorityClassName: system-node-critical
      automountServiceAccountToken: false
      containers:
        - name: driver
          image: localhost/sample-plugin:local
          args:
            - --type=dra
            - --endpoint=/plugin/$(POD_UID).sock
          env:
            - name: POD_UID
              valueFrom: {fieldRef: {fieldPath: metadata.uid}}
          livenessProbe:
            httpGet: {path: /healthz/driver, port: 9808}
            timeoutSeconds: 5
            failureThreshold: 5
          resources:
            requests: {cpu: 5m, memory: 20Mi}
            limits: {memory: 50Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: plugin-dir, mountPath: /plugin}

        - name: registrar
          image: localhost/registrar:local
          args:
            - --plugin-type=DRAPlugin
            - --plugin-name=gpu.example.com
            - --plugin-address=/plugin/$(POD_UID).sock
            - --kubelet-registration-path=/var/lib/kubelet/plugins/sample-dra/$(POD_UID).sock
            - --registration-socket-name=sample-dra-$(POD_UID).sock
            - --http-endpoint=:9808
            - --driver-in-pod
          env:
            - name: POD_UID
              valueFrom: {fieldRef: {fieldPath: metadata.uid}}
          ports:
            - {name: registrar, containerPort: 9808}
          livenessProbe:
            httpGet: {path: /healthz, port: registrar}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: registrar}
            periodSeconds: 5
            timeoutSeconds: 5
          resources:
            requests: {cpu: 5m, memory: 20Mi}
            limits: {cpu: 100m, memory: 30Mi}
          # On nodes that enforce SELinux, add the seLinuxOptions of ../variants/selinux.
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
            seccompProfile: {type: RuntimeDefault}
          volumeMounts:
            - {name: plugin-dir, mountPath: /plugin}
            - {name: registration-dir, mountPath: /registration}

      volumes:
        - name: plugin-dir
          hostPath: {path: /var/lib/kubelet/plugins/sample-dra, type: DirectoryOrCreate}
        - name: registration-dir
          hostPath: {path: /var/lib/kubelet/plugins_registry, type: Directory}
