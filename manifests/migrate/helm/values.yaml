registrar:
  image: localhost/registrar:local
  # The driver's socket, in the sidecar's container and on the host.
  csiAddress: /csi/csi.sock
  kubeletRegistrationPath: ""
  # The pod's volumes for the directory of that socket, and for the kubelet's plugins_registry.
  socketVolume: plugin-dir
  registrationVolume: registration-dir
  # Carry these three over from livenessprobe.
  port: 9808
  loopback: false # listen on localhost alone; only for hostNetwork pods, and Prometheus cannot reach it
  probeTimeout: 3s
  # For a driver that runs on the host or in another pod, set these to false and 0s.
  driverInPod: true
  shutdownTimeout: 25s # 5 s less than the pod's terminationGracePeriodSeconds
  # Updates with no gap, on Linux. The driver needs registrar.driverSocket, and must not run FUSE.
  surge: false
  # With surge, set this if the pod has hostNetwork. Of the driver's probes, then keep only liveness.
  hostNetwork: false
  # Replaces the default, which drops every privilege. A node that enforces SELinux needs
  # privileged: true, or the settings in manifests/variants/selinux.
  securityContext: {}
  resources:
    requests: {cpu: 5m, memory: 20Mi}
    limits: {cpu: 100m, memory: 30Mi}
