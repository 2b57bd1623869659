# An example to copy: KEDA, a Kafka with TLS and SCRAM, servers on a network of their own, and Traefik.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: aviso

resources: [namespace.yaml, ../../base, kafka-authentication.yaml]
components: [../../components/keda, ../../components/kafka-sasl]

images: [{ name: aviso, newName: registry.example.com/aviso, newTag: 0.1.0 }]

configMapGenerator:
  - name: aviso
    behavior: merge
    literals:
      - AVISO_KAFKA_BROKERS=kafka-1.example.com:9093,kafka-2.example.com:9093,kafka-3.example.com:9093
      - AVISO_KAFKA_REPLICATION_FACTOR=3
      - AVISO_KAFKA_MIN_INSYNC_REPLICAS=2
      - AVISO_PUBLIC_URL=https://hooks.example.com

patches:
  - target: { kind: Ingress, name: aviso }
    patch: |
      - { op: replace, path: /spec/rules/0/host, value: hooks.example.com }
      - { op: replace, path: /spec/tls/0/hosts/0, value: hooks.example.com }
  - target: { kind: Ingress, name: aviso-grpc }
    patch: |
      - { op: replace, path: /spec/rules/0/host, value: grpc.hooks.example.com }
      - { op: replace, path: /spec/tls/0/hosts/0, value: grpc.hooks.example.com }
  - target: { kind: Ingress }
    patch: |
      - { op: add, path: /spec/ingressClassName, value: traefik }
  - target: { kind: Service, name: .*-grpc }
    patch: |
      - op: add
        path: /metadata/annotations
        value: { traefik.ingress.kubernetes.io/service.serversscheme: h2c }
  - target: { kind: NetworkPolicy, name: aviso-servers }
    patch: |
      - { op: add, path: /spec/egress/0/to, value: [{ ipBlock: { cidr: 10.20.0.0/24 } }] }
  - target: { kind: ScaledObject, name: aviso-fanout }
    patch: |
      - { op: add, path: /spec/triggers/0/metadata/tls, value: enable }
      - { op: add, path: /spec/triggers/0/metadata/sasl, value: scram_sha512 }
      - { op: add, path: /spec/triggers/0/authenticationRef, value: { name: aviso-kafka } }
