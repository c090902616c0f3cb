# What each value of --source reads, as PLURAL.GROUP.
#   publishes:   the objects that ask for names
#   looksUp:     what they depend on, in the namespaces that are read
#   clusterWide: what they depend on that has no namespace
# templates/_sources.tpl adds what depends on other values, such as the namespace of Gateways.
ingress:
  publishes: [ingresses.networking.k8s.io]
service:
  publishes: [services]
  looksUp: [pods, endpointslices.discovery.k8s.io]
  clusterWide: [nodes]
node:
  publishes: [nodes]
pod:
  publishes: [pods]
  clusterWide: [nodes]
crd:
  publishes: [dnsendpoints.externaldns.k8s.io]
gateway-httproute:
  publishes: [httproutes.gateway.networking.k8s.io]
  clusterWide: [namespaces]
gateway-grpcroute:
  publishes: [grpcroutes.gateway.networking.k8s.io]
  clusterWide: [namespaces]
gateway-tlsroute:
  publishes: [tlsroutes.gateway.networking.k8s.io]
  clusterWide: [namespaces]
gateway-tcproute:
  publishes: [tcproutes.gateway.networking.k8s.io]
  clusterWide: [namespaces]
gateway-udproute:
  publishes: [udproutes.gateway.networking.k8s.io]
  clusterWide: [namespaces]
istio-gateway:
  publishes: [gateways.networking.istio.io]
  looksUp: [services, ingresses.networking.k8s.io]
istio-virtualservice:
  publishes: [virtualservices.networking.istio.io]
  looksUp: [gateways.networking.istio.io, services, ingresses.networking.k8s.io]
traefik-proxy:
  publishes: [ingressroutes.traefik.io, ingressroutetcps.traefik.io, ingressrouteudps.traefik.io]
contour-httpproxy:
  publishes: [httpproxies.projectcontour.io]
openshift-route:
  publishes: [routes.route.openshift.io]
unstructured: {}
