apiVersion: keda.sh/v1alpha1
kind: TriggerAuthentication
metadata:
  name: aviso-kafka
  labels: { app.kubernetes.io/name: aviso }
spec:
  secretTargetRef:
    - { parameter: username, name: aviso-kafka, key: username }
    - { parameter: password, name: aviso-kafka, key: password }
    - { parameter: ca, name: aviso-kafka, key: ca.crt }
