# Needs NATS, a MongoDB replica set, KEDA and the Secret named "sojourn": see docs/operating/operations.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: sojourn
resources:
  - services/collector
  - services/processor
  - services/injector
  - services/maintenance
  - services/api
  - network.yaml
  - scaling.yaml
images:
  - { name: sojourn, newName: registry.example.org/sojourn, newTag: 0.2.0 }
configMapGenerator:
  - name: sojourn
    literals:
      - SOJOURN_PUBLIC_URL=https://sojourn.example.org
      - SOJOURN_NATS_REPLICAS=3
      - SOJOURN_TRUSTED_PROXIES=private
      - SOJOURN_METRICS_HOST=0.0.0.0
      - SOJOURN_METRICS_PORT=9464
