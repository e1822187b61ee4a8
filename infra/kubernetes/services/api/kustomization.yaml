apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../../base]
nameSuffix: -api
labels:
  - pairs: { app.kubernetes.io/component: api }
    includeSelectors: true
