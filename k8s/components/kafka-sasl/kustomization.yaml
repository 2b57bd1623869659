# Kafka over TLS with SCRAM, from the Secret aviso-kafka: username, password and ca.crt.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component

configMapGenerator:
  - name: aviso
    behavior: merge
    literals:
      - AVISO_KAFKA_TLS=true
      - AVISO_KAFKA_CA_FILE=/etc/aviso/kafka/ca.crt
      - AVISO_KAFKA_SASL_MECHANISM=scram-sha-512

patches:
  - path: credentials.patch.yaml
    target: { kind: Deployment|Job }
