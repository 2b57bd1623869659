apiVersion: apps/v1
kind: Deployment
metadata:
  name: aviso-dispatcher
  labels: { app.kubernetes.io/component: dispatcher }
spec:
  replicas: 2
  selector:
    matchLabels: { app.kubernetes.io/component: dispatcher }
  template:
    metadata:
      labels: { app.kubernetes.io/component: dispatcher }
    spec:
      containers:
        - name: aviso
          args: [serve, dispatcher]
          ports: [{ name: http, containerPort: 8080 }]
          resources:
            requests: { cpu: 500m, memory: 512Mi }
            limits: { memory: 2Gi }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: aviso-dispatcher
  labels: { app.kubernetes.io/component: dispatcher }
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: { app.kubernetes.io/component: dispatcher }
