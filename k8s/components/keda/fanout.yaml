apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: aviso-fanout
  labels: { app.kubernetes.io/name: aviso, app.kubernetes.io/component: fanout }
spec:
  scaleTargetRef: { name: aviso-fanout }
  # Never zero: fan-out also serves REST and gRPC.
  minReplicaCount: 2
  maxReplicaCount: 6
  triggers:
    - type: kafka
      metadata:
        bootstrapServersFromEnv: AVISO_KAFKA_BROKERS
        consumerGroup: aviso.fanout
        topic: aviso.events
        lagThreshold: '2000'
        offsetResetPolicy: earliest
        # A partition that does not move is waiting for PostgreSQL, and more replicas would wait too.
        excludePersistentLag: 'true'
    # Events published by REST or gRPC make no lag.
    - type: cpu
      metricType: Utilization
      metadata: { value: '140' }
