registrar:
  image: localhost/registrar:local
  # The driver's socket, in the sidecar's container and on the host.
  csiAddress: /csi/csi.sock
  kubeletRegistrationPath: ""
  # Carry these three over from livenessprobe.
  port: 9808
  loopback: false # listen on localhost alone; only for hostNetwork pods, and Prometheus cannot reach it
  probeTimeout: 3s
  # Makes a rollout wait on each node until the kubelet has accepted the driver.
  readinessProbe: true
  resources:
    requests: {cpu: 5m, memory: 20Mi}
    limits: {cpu: 100m, memory: 30Mi}
