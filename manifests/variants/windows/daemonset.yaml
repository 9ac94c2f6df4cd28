# Ordinary Windows containers. Put in your driver, with the csi-proxy pipes that it needs.
# The API server accepts this manifest; it has not run on a Windows node.
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: sample-csi-windows
  namespace: kube-system
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: sample-csi-windows
  template:
    metadata:
      labels:
        app.kubernetes.io/name: sample-csi-windows
      annotations:
        cluster-autoscaler.kubernetes.io/enable-ds-eviction: "false"
    spec:
      os:
        name: windows
      nodeSelector:
        kubernetes.io/os: windows
      tolerations:
        - operator: Exists
      priorityClassName: system-node-critical
      automountServiceAccountToken: false
      containers:
        - name: driver
          image: localhost/your-driver:windows
          args:
            - --endpoint=unix://C:\csi\csi.sock
          livenessProbe:
            httpGet:
              path: /healthz/driver
              port: 9808
            timeoutSeconds: 5
            failureThreshold: 5
          volumeMounts:
            - name: plugin-dir
              mountPath: C:\csi
            - name: kubelet-root
              mountPath: C:\var\lib\kubelet

        - name: registrar
          image: localhost/registrar:local
          args:
            - --csi-address=C:\csi\csi.sock
            - --kubelet-registration-path=C:\var\lib\kubelet\plugins\sample.example.com\csi.sock
            - --http-endpoint=:9808
          # So that the command in a problem's fix can name this pod.
          env:
            - name: POD_NAME
              valueFrom:
                fieldRef:
                  fieldPath: metadata.name
            - name: POD_NAMESPACE
              valueFrom:
                fieldRef:
                  fieldPath: metadata.namespace
          ports:
            - name: registrar
              containerPort: 9808
          livenessProbe:
            httpGet:
              path: /healthz
              port: registrar
            timeoutSeconds: 5
          readinessProbe:
            httpGet:
              path: /readyz
              port: registrar
            timeoutSeconds: 5
          resources:
            requests: {cpu: 10m, memory: 40Mi}
            limits: {memory: 150Mi} # a Windows container runs system services too
          volumeMounts:
            - name: plugin-dir
              mountPath: C:\csi
            - name: registration-dir
              mountPath: C:\registration

      volumes:
        - name: kubelet-root
          hostPath:
            path: C:\var\lib\kubelet
            type: Directory
        - name: plugin-dir
          hostPath:
            path: C:\var\lib\kubelet\plugins\sample.example.com
            type: DirectoryOrCreate
        - name: registration-dir
          hostPath:
            path: C:\var\lib\kubelet\plugins_registry
            type: Directory
