# A route gets the names that it shares with its Gateway's listener, at the Gateway's address.
# In a cluster, the Gateway's controller fills in the status, and has to accept the route first.
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata:
  name: edge
  namespace: default
spec:
  gatewayClassName: example
  listeners:
    - name: http
      port: 80
      protocol: HTTP
      hostname: "*.example.com"
status:
  addresses:
    - value: 192.0.2.30
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata:
  name: docs
  namespace: default
spec:
  parentRefs:
    - name: edge
  hostnames:
    - docs.example.com
