apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../../base]
nameSuffix: -processor
labels:
  - pairs: { app.kubernetes.io/component: processor }
    includeSelectors: true
