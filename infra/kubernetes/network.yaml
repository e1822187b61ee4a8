# No Service has the metrics port. Turn off the ingress's access log: some apps put a password in the address.
apiVersion: v1
kind: Service
metadata:
  name: sojourn-collector
spec:
  selector: { app.kubernetes.io/name: sojourn, app.kubernetes.io/component: collector }
  ports:
    - { name: http, port: 80, targetPort: http }
---
apiVersion: v1
kind: Service
metadata:
  name: sojourn-api
spec:
  selector: { app.kubernetes.io/name: sojourn, app.kubernetes.io/component: api }
  ports:
    - { name: http, port: 80, targetPort: http }
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: sojourn
spec:
  tls:
    - { hosts: [sojourn.example.org], secretName: sojourn-tls }
  rules:
    - host: sojourn.example.org
      http:
        paths:
          - path: /ingest
            pathType: Prefix
            backend:
              service: { name: sojourn-collector, port: { name: http } }
          - path: /
            pathType: Prefix
            backend:
              service: { name: sojourn-api, port: { name: http } }
