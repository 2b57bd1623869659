# An example to copy: scaling on CPU, a plaintext Kafka in the cluster, and Traefik.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: aviso

resources: [namespace.yaml, ../../base]
components: [../../components/hpa]

images: [{ name: aviso, newName: registry.example.com/aviso, newTag: 0.1.0 }]

configMapGenerator:
  - name: aviso
    behavior: merge
    literals:
      - AVISO_KAFKA_BROKERS=kafka.kafka.svc:9092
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
