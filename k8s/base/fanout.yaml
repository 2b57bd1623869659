apiVersion: apps/v1
kind: Deployment
metadata:
  name: aviso-fanout
  labels: { app.kubernetes.io/component: fanout }
spec:
  replicas: 2
  selector:
    matchLabels: { app.kubernetes.io/component: fanout }
  template:
    metadata:
      labels: { app.kubernetes.io/component: fanout }
    spec:
      containers:
        - name: aviso
          args: [serve, fanout]
          ports: [{ name: http, containerPort: 8080 }, { name: grpc, containerPort: 50051 }]
          resources:
            requests: { cpu: 500m, memory: 384Mi }
            limits: { memory: 1Gi }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: aviso-fanout
  labels: { app.kubernetes.io/component: fanout }
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: { app.kubernetes.io/component: fanout }
---
apiVersion: v1
kind: Service
metadata:
  name: aviso-fanout
  labels: { app.kubernetes.io/component: fanout }
spec:
  selector: { app.kubernetes.io/component: fanout }
  ports: [{ name: http, port: 8080, targetPort: http }]
---
apiVersion: v1
kind: Service
metadata:
  name: aviso-fanout-grpc
  labels: { app.kubernetes.io/component: fanout }
spec:
  selector: { app.kubernetes.io/component: fanout }
  ports: [{ name: grpc, port: 50051, targetPort: grpc, appProtocol: kubernetes.io/h2c }]
