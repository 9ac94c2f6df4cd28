# HostProcess containers see the node's own files, so every path is a host path. Put in your driver.
# The API server accepts this manifest; it has not run on a Windows node.
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: sample-csi-hostprocess
  namespace: kube-system
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: sample-csi-hostprocess
  template:
    metadata:
      labels:
        app.kubernetes.io/name: sample-csi-hostprocess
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
      hostNetwork: true
      securityContext:
        windowsOptions:
          hostProcess: true
          runAsUserName: NT AUTHORITY\SYSTEM
      containers:
        - name: driver
          image: localhost/your-driver:hostprocess
          args:
            - --endpoint=unix://C:\var\lib\kubelet\plugins\sample.example.com\csi.sock
          livenessProbe:
            httpGet:
              path: /healthz/driver
              port: 9808
            timeoutSeconds: 5
            failureThreshold: 5
          volumeMounts:
            - name: plugin-dir
              mountPath: /csi

        - name: registrar
          image: localhost/registrar:local
          # Here and in exec probes, write no directory: the image is at C:\hpc, which is on the PATH.
          command: [registrar.exe]
          args:
            - --csi-address=C:\var\lib\kubelet\plugins\sample.example.com\csi.sock
            - --kubelet-registration-path=C:\var\lib\kubelet\plugins\sample.example.com\csi.sock
            - --plugin-registration-path=C:\var\lib\kubelet\plugins_registry
            - --http-endpoint=:9808 # on the node's network: pick a port that no other driver has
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
            limits: {memory: 150Mi}

      volumes:
        # Only here so that the kubelet creates the socket's directory.
        - name: plugin-dir
          hostPath:
            path: C:\var\lib\kubelet\plugins\sample.example.com
            type: DirectoryOrCreate
