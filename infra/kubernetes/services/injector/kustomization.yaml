apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../../base]
nameSuffix: -injector
labels:
  - pairs: { app.kubernetes.io/component: injector }
    includeSelectors: true
