apiVersion: v1
kind: Namespace
metadata:
  name: aviso
  labels: { pod-security.kubernetes.io/enforce: restricted }
