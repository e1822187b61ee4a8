apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../../base]
nameSuffix: -processor
labels:
  - pairs: { app.kubernetes.io/component: processor }
    includeSelectors: true
patches:
  # The first processor to start takes every partition, and may fill its cache of users.
  - target: { kind: Deployment }
    patch: |
      - { op: replace, path: /spec/template/spec/containers/0/resources/limits/memory, value: 3Gi }
