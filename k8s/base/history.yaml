apiVersion: apps/v1
kind: Deployment
metadata:
  name: aviso-history
  labels: { app.kubernetes.io/component: history }
spec:
  replicas: 2
  selector:
    matchLabels: { app.kubernetes.io/component: history }
  template:
    metadata:
      labels: { app.kubernetes.io/component: history }
    spec:
      containers:
        - name: aviso
          args: [serve, history]
          ports: [{ name: http, containerPort: 8080 }, { name: grpc, containerPort: 50051 }]
          resources:
            requests: { cpu: 100m, memory: 256Mi }
            limits: { memory: 1Gi }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: aviso-history
  labels: { app.kubernetes.io/component: history }
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: { app.kubernetes.io/component: history }
---
apiVersion: v1
kind: Service
metadata:
  name: aviso-history
  labels: { app.kubernetes.io/component: history }
spec:
  selector: { app.kubernetes.io/component: history }
  ports: [{ name: http, port: 8080, targetPort: http }]
---
apiVersion: v1
kind: Service
metadata:
  name: aviso-history-grpc
  labels: { app.kubernetes.io/component: history }
spec:
  selector: { app.kubernetes.io/component: history }
  ports: [{ name: grpc, port: 50051, targetPort: grpc, appProtocol: kubernetes.io/h2c }]
