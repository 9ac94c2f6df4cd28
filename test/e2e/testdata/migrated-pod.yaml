# A pod after an image swap: the container has its old name and command, and nothing was added for the sidecar.
apiVersion: v1
kind: Pod
metadata: {name: {{.Name}}, namespace: kube-system}
spec:
  nodeName: node1
  dnsPolicy: Default
  hostNetwork: {{.HostNetwork}}
  automountServiceAccountToken: {{.Token}}
  containers:
    - name: plugin
      image: localhost/sample-plugin:local
      args: [--name={{.Driver}}, --node-id=node1, --overrides=/csi/overrides]
      volumeMounts: [{name: plugin, mountPath: /csi}]
    - name: node-driver-registrar
      image: localhost/registrar:local
      command: [/csi-node-driver-registrar]
      args: {{json .Args}}
      env: [{name: NODE_NAME, value: "{{.NodeVariable}}"}]
      terminationMessagePath: {{or .TerminationLog "/dev/termination-log"}}
      volumeMounts: [{name: plugin, mountPath: /csi}, {name: registry, mountPath: /registration}]
  volumes:
    - {name: plugin, hostPath: {path: {{.Dir}}, type: DirectoryOrCreate}}
    - {name: registry, hostPath: {path: /var/lib/kubelet/plugins_registry}}
