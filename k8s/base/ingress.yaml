# No rule leads to fan-out, and none is a catch-all: publishing, rejected records, sources, probes and metrics stay internal.
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: aviso
  # Without these, Traefik also serves the rules in the clear, on port 80.
  annotations:
    traefik.ingress.kubernetes.io/router.entrypoints: websecure
    traefik.ingress.kubernetes.io/router.tls: 'true'
spec:
  tls: [{ hosts: [webhooks.example.com], secretName: aviso-tls }]
  rules:
    - host: webhooks.example.com
      http:
        paths:
          - path: /panel
            pathType: Prefix
            backend: &subscriptions { service: { name: aviso-subscriptions, port: { name: http } } }
          - path: /
            pathType: Exact
            backend: *subscriptions
          - path: /docs
            pathType: Prefix
            backend: *subscriptions
          - path: /openapi.json
            pathType: Prefix
            backend: *subscriptions
          - path: /v1/me
            pathType: Prefix
            backend: *subscriptions
          - path: /v1/profiles
            pathType: Prefix
            backend: *subscriptions
          - path: /v1/destination-types
            pathType: Prefix
            backend: *subscriptions
          - path: /v1/panel-links
            pathType: Prefix
            backend: *subscriptions
          - path: /v1/keys
            pathType: Prefix
            backend: *subscriptions
          - path: /v1/sessions
            pathType: Prefix
            backend: *subscriptions
          - path: /v1/tenants
            pathType: Prefix
            backend: *subscriptions
          - path: /v1/import
            pathType: Prefix
            backend: *subscriptions
          - path: /v1/endpoints
            pathType: Prefix
            backend: *subscriptions
          - path: /v1/event-types
            pathType: Prefix
            backend: *subscriptions
          - path: /v1/webhook-endpoints
            pathType: Prefix
            backend: *subscriptions
          - path: /api/v1/webhook-endpoints
            pathType: Prefix
            backend: *subscriptions
          - path: /api/v1/dte/webhooks
            pathType: Prefix
            backend: *subscriptions
          - path: /v1/deliveries
            pathType: Prefix
            backend: &history { service: { name: aviso-history, port: { name: http } } }
          - path: /v1/audit
            pathType: Prefix
            backend: *history
          - path: /v1/evidence
            pathType: Prefix
            backend: *history
          - path: /v1/exports
            pathType: Prefix
            backend: *history
          - path: /v1/missed
            pathType: Prefix
            backend: *history
          - path: /v1/recoveries
            pathType: Prefix
            backend: *history
          - path: /v1/feed
            pathType: Prefix
            backend: *history
          - path: /v1/subjects
            pathType: Prefix
            backend: *history
          - path: /v1/timeline
            pathType: Prefix
            backend: *history
          - path: /v1/search
            pathType: Prefix
            backend: *history
          - path: /v1/stats
            pathType: Prefix
            backend: *history
          - path: /v1/failing-endpoints
            pathType: Prefix
            backend: *history
          - path: /v1/documents
            pathType: Prefix
            backend: *history
          - path: /api/v1/dte/documentos
            pathType: Prefix
            backend: *history
---
# gRPC has an Ingress of its own, because controllers choose the protocol for a whole Ingress or a whole Service.
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: aviso-grpc
  annotations:
    traefik.ingress.kubernetes.io/router.entrypoints: websecure
    traefik.ingress.kubernetes.io/router.tls: 'true'
spec:
  tls: [{ hosts: [grpc.webhooks.example.com], secretName: aviso-grpc-tls }]
  rules:
    - host: grpc.webhooks.example.com
      http:
        paths:
          - path: /aviso.v1.EndpointService
            pathType: Prefix
            backend: { service: { name: aviso-subscriptions-grpc, port: { name: grpc } } }
          - path: /aviso.v1.DeliveryService
            pathType: Prefix
            backend: &history-grpc { service: { name: aviso-history-grpc, port: { name: grpc } } }
          - path: /aviso.v1.FeedService
            pathType: Prefix
            backend: *history-grpc
