registrarImage: localhost/csi-node-driver-registrar:upstream
livenessprobeImage: localhost/livenessprobe:upstream
hostNetwork: false
# livenessprobe's address. The registrar listens on the next port.
host: ""
port: 9808
startupProbe: true
