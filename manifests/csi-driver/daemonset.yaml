apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: sample-csi
  namespace: kube-system
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: sample-csi
  template:
    metadata:
      labels:
        app.kubernetes.io/name: sample-csi
      annotations:
        # Otherwise cluster-autoscaler evicts the driver together with the pods that still have to unmount.
        cluster-autoscaler.kubernetes.io/enable-ds-eviction: "false"
    spec:
      nodeSelector:
        kubernetes.io/os: linux
      # Karpenter leaves a pod running that tolerates its taint. This also covers a startup taint.
      tolerations:
        - operator: Exists
      # A graceful node shutdown stops this class last.
      priorityClassName: system-node-critical
      automountServiceAccountToken: false
      containers:
        - name: driver
          image: localhost/sample-plugin:local
          args:
            - --endpoint=/csi/csi.sock
            - --name=sample.example.com
            - --node-id=$(NODE_NAME)
          env:
            - name: NODE_NAME
              valueFrom:
                fieldRef:
                  fieldPath: spec.nodeName
          # The sidecar answers this by calling the driver's Probe.
          livenessProbe:
            httpGet:
              path: /healthz/driver
              port: 9808
            timeoutSeconds: 5
            failureThreshold: 5
          resources:
            requests: {cpu: 10m, memory: 20Mi}
            limits: {memory: 100Mi}
          securityContext:
            privileged: true # Bidirectional mount propagation needs it
            readOnlyRootFilesystem: true
          volumeMounts:
            - name: plugin-dir
              mountPath: /csi
            - name: kubelet-root
              mountPath: /var/lib/kubelet
              mountPropagation: Bidirectional

        - name: registrar
          image: localhost/registrar:local
          args:
            - --csi-address=/csi/csi.sock
            # The same socket, as the kubelet sees it.
            - --kubelet-registration-path=$(KUBELET_ROOT)/plugins/sample.example.com/csi.sock
            - --http-endpoint=:9808
            # Another pod's driver never makes this pod ready. With maxSurge, use ../variants/surge.
            - --driver-in-pod
          env:
            - name: KUBELET_ROOT
              value: /var/lib/kubelet
          ports:
            - name: registrar # ../monitoring finds its targets by this name
              containerPort: 9808
          livenessProbe:
            httpGet:
              path: /healthz
              port: registrar
            timeoutSeconds: 5
          # The pod is Ready once the kubelet has accepted the driver, so a rollout that
          # breaks registration stops at the first node. Give this probe no initial delay:
          # a sidecar that nothing has asked for readiness exits when it is rejected.
          readinessProbe:
            httpGet:
              path: /readyz
              port: registrar
            periodSeconds: 5
            timeoutSeconds: 5
          resources:
            requests: {cpu: 5m, memory: 20Mi}
            limits: {cpu: 100m, memory: 30Mi}
          # On nodes that enforce SELinux, such as RHEL and OpenShift, use ../variants/selinux.
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
            seccompProfile:
              type: RuntimeDefault
          volumeMounts:
            - name: plugin-dir
              mountPath: /csi
            - name: registration-dir
              mountPath: /registration

      volumes:
        - name: kubelet-root
          hostPath:
            path: /var/lib/kubelet
            type: Directory
        - name: plugin-dir
          hostPath:
            path: /var/lib/kubelet/plugins/sample.example.com
            type: DirectoryOrCreate
        - name: registration-dir
          hostPath:
            path: /var/lib/kubelet/plugins_registry
            # DirectoryOrCreate would hide a wrong root, by making a directory that no kubelet watches.
            type: Directory
