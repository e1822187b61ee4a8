apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../../base]
nameSuffix: -maintenance
labels:
  - pairs: { app.kubernetes.io/component: maintenance }
    includeSelectors: true
