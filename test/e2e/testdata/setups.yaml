# One object of each kind that common set-ups read, with the status that its controller would write.
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {namespace: shop, name: web}
spec: {rules: [{host: ingress.example.com}]}
status: {loadBalancer: {ingress: [{ip: 192.0.2.1}]}}
---
apiVersion: v1
kind: Service
metadata:
  namespace: shop
  name: db
  annotations: {external-dns.alpha.kubernetes.io/hostname: service.example.com}
spec: {type: LoadBalancer, ports: [{port: 5432}]}
status: {loadBalancer: {ingress: [{ip: 192.0.2.2}]}}
---
apiVersion: externaldns.k8s.io/v1alpha1
kind: DNSEndpoint
metadata: {namespace: shop, name: extra}
spec: {endpoints: [{dnsName: crd.example.com, recordType: A, targets: [192.0.2.3]}]}
---
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata: {namespace: shop, name: external}
spec:
  gatewayClassName: edge
  listeners:
    - {name: http, port: 80, protocol: HTTP}
    - {name: tls, port: 443, protocol: TLS, tls: {mode: Passthrough}}
    - {name: tcp, port: 2222, protocol: TCP}
status: {addresses: [{type: IPAddress, value: 192.0.2.4}]}
---
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata: {namespace: shop, name: internal}
spec:
  gatewayClassName: edge
  listeners: [{name: http, port: 80, protocol: HTTP}]
status: {addresses: [{type: IPAddress, value: 192.0.2.5}]}
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {namespace: shop, name: public}
spec: {parentRefs: [{name: external}], hostnames: [public.example.com]}
status: {parents: [{parentRef: {name: external}, conditions: [{type: Accepted, status: "True"}]}]}
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {namespace: shop, name: private}
spec: {parentRefs: [{name: internal}], hostnames: [private.example.com]}
status: {parents: [{parentRef: {name: internal}, conditions: [{type: Accepted, status: "True"}]}]}
---
apiVersion: gateway.networking.k8s.io/v1
kind: TLSRoute
metadata: {namespace: shop, name: tls}
spec: {parentRefs: [{name: external}], hostnames: [tls.example.com]}
status: {parents: [{parentRef: {name: external}, conditions: [{type: Accepted, status: "True"}]}]}
---
apiVersion: gateway.networking.k8s.io/v1alpha2
kind: TCPRoute
metadata:
  namespace: shop
  name: tcp
  annotations: {external-dns.alpha.kubernetes.io/hostname: tcp.example.com}
spec: {parentRefs: [{name: external}]}
status: {parents: [{parentRef: {name: external}, conditions: [{type: Accepted, status: "True"}]}]}
