apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../../base]
nameSuffix: -collector
labels:
  - pairs: { app.kubernetes.io/component: collector }
    includeSelectors: true
