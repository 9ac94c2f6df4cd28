# A device plugin that only serves its socket. It must not also register itself at kubelet.sock.
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: sample-device
  namespace: kube-system
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: sample-device
  template:
    metadata:
      labels:
        app.kubernetes.io/name: sample-device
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
        - name: plugin
          image: localhost/sample-plugin:local
          args:
            - --type=device
            - --endpoint=/plugin/card.sock
            - --devices=4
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
            - --plugin-type=DevicePlugin
            - --plugin-name=example.com/card
            - --plugin-address=/plugin/card.sock
            - --kubelet-registration-path=/var/lib/kubelet/plugins/sample-device/card.sock
            - --http-endpoint=:9808
            - --driver-in-pod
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
        # Not under device-plugins/, where the kubelet deletes every socket when it starts.
        - name: plugin-dir
          hostPath: {path: /var/lib/kubelet/plugins/sample-device, type: DirectoryOrCreate}
        - name: registration-dir
          hostPath: {path: /var/lib/kubelet/plugins_registry, type: Directory}
