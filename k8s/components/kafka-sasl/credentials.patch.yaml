apiVersion: apps/v1
kind: Deployment
metadata:
  name: any
spec:
  template:
    spec:
      containers:
        - name: aviso
          env:
            - name: AVISO_KAFKA_SASL_USERNAME
              valueFrom:
                secretKeyRef: { name: aviso-kafka, key: username }
            - name: AVISO_KAFKA_SASL_PASSWORD
              valueFrom:
                secretKeyRef: { name: aviso-kafka, key: password }
          volumeMounts: [{ name: kafka-ca, mountPath: /etc/aviso/kafka, readOnly: true }]
      volumes:
        - name: kafka-ca
          secret: { secretName: aviso-kafka, items: [{ key: ca.crt, path: ca.crt }] }
