apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization

labels:
  - pairs: { app.kubernetes.io/name: aviso }
    includeSelectors: true

resources:
  - subscriptions.yaml
  - fanout.yaml
  - dispatcher.yaml
  - history.yaml
  - migrate.yaml
  - ingress.yaml
  - network-policies.yaml

# Overlays merge their variables into it. Its name carries a hash, so a change rolls the pods.
configMapGenerator:
  - name: aviso
    literals: [AVISO_LOG_LEVEL=info]

patches:
  - path: every-pod.patch.yaml
    target: { kind: Deployment|Job }
  - path: every-service.patch.yaml
    target: { kind: Deployment }
