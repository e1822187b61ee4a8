# Nothing scales to zero: timers and retries wait in the store, where lag does not show them.
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: sojourn-processor
spec:
  scaleTargetRef: { name: sojourn-processor }
  minReplicaCount: 1
  maxReplicaCount: 32
  triggers:
    # A trigger reads one partition of the 32. Users are spread evenly, so a few stand for all, and 32 messages in each
    # make the 1,000 that a processor takes at a time.
    - type: nats-jetstream
      metadata:
        natsServerMonitoringEndpoint: nats-headless.nats.svc:8222
        account: $G
        stream: SOJOURN_INPUTS
        consumer: partition-0
        lagThreshold: "32"
    - type: nats-jetstream
      metadata:
        natsServerMonitoringEndpoint: nats-headless.nats.svc:8222
        account: $G
        stream: SOJOURN_INPUTS
        consumer: partition-10
        lagThreshold: "32"
    - type: nats-jetstream
      metadata:
        natsServerMonitoringEndpoint: nats-headless.nats.svc:8222
        account: $G
        stream: SOJOURN_INPUTS
        consumer: partition-21
        lagThreshold: "32"
    - type: nats-jetstream
      metadata:
        natsServerMonitoringEndpoint: nats-headless.nats.svc:8222
        account: $G
        stream: SOJOURN_INPUTS
        consumer: partition-31
        lagThreshold: "32"
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: sojourn-injector
spec:
  scaleTargetRef: { name: sojourn-injector }
  minReplicaCount: 1
  maxReplicaCount: 50
  triggers:
    - type: nats-jetstream
      metadata:
        natsServerMonitoringEndpoint: nats-headless.nats.svc:8222
        account: $G
        stream: SOJOURN_DELIVERIES
        consumer: workers
        lagThreshold: "100"
    # An injector acks a message before it delivers, so its load shows in CPU first.
    - type: cpu
      metricType: Utilization
      metadata: { value: "120" }
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: sojourn-collector
spec:
  scaleTargetRef: { name: sojourn-collector }
  minReplicaCount: 2
  maxReplicaCount: 50
  triggers:
    - type: nats-jetstream
      metadata:
        natsServerMonitoringEndpoint: nats-headless.nats.svc:8222
        account: $G
        stream: SOJOURN_POLLS
        consumer: workers
        lagThreshold: "100"
    # Phones' uploads wait in no queue.
    - type: cpu
      metricType: Utilization
      metadata: { value: "120" }
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: sojourn-api
spec:
  scaleTargetRef: { name: sojourn-api }
  minReplicaCount: 2
  maxReplicaCount: 10
  triggers:
    - type: cpu
      metricType: Utilization
      metadata: { value: "120" }
