apiVersion: v2
name: driver
version: 1.0.0
