apiVersion: v2
name: upstream
description: A driver with node-driver-registrar and livenessprobe, laid out as published charts are
version: 1.0.0
