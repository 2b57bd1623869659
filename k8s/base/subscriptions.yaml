apiVersion: apps/v1
kind: Deployment
metadata:
  name: aviso-subscriptions
  labels: { app.kubernetes.io/component: subscriptions }
spec:
  replicas: 2
  selector:
    matchLabels: { app.kubernetes.io/component: subscriptions }
  template:
    metadata:
      labels: { app.kubernetes.io/component: subscriptions }
    spec:
      containers:
        - name: aviso
          args: [serve, subscriptions]
          ports: [{ name: http, containerPort: 8080 }, { name: grpc, containerPort: 50051 }]
          resources:
            requests: { cpu: 100m, memory: 256Mi }
            limits: { memory: 512Mi }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: aviso-subscriptions
  labels: { app.kubernetes.io/component: subscriptions }
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: { app.kubernetes.io/component: subscriptions }
---
apiVersion: v1
kind: Service
metadata:
  name: aviso-subscriptions
  labels: { app.kubernetes.io/component: subscriptions }
spec:
  selector: { app.kubernetes.io/component: subscriptions }
  ports: [{ name: http, port: 8080, targetPort: http }]
---
apiVersion: v1
kind: Service
metadata:
  name: aviso-subscriptions-grpc
  labels: { app.kubernetes.io/component: subscriptions }
spec:
  selector: { app.kubernetes.io/component: subscriptions }
  ports: [{ name: grpc, port: 50051, targetPort: grpc, appProtocol: kubernetes.io/h2c }]
