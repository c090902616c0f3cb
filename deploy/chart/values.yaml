# Required. Goes into this cluster's ownership records, so give each cluster its own. To take over
# from ExternalDNS, use the ID that it had.
txtOwnerId: ""

provider:
  # Required. A value of --provider, such as aws, azure, cloudflare, google, rfc2136 or webhook.
  name: ""
  # An ExternalDNS plugin, run as a sidecar when the name is webhook and the image is set.
  webhook:
    image:
      repository: ""
      tag: ""
      pullPolicy: IfNotPresent
    args: []
    env: []
    # A Secret whose keys become the plugin's variables.
    credentialsSecret: ""
    extraVolumeMounts: []
    resources: {}
    # Laid over the securityContext below.
    securityContext: {}
    # Where the plugin serves /healthz and /metrics.
    port: 8080

# What to publish: values of --source, such as service, gateway-httproute or crd. The chart grants
# the RBAC permissions that these need, and no others.
sources: [ingress]
# For the gateway-* sources: the one namespace that has the Gateways, and whether to read ListenerSets.
gatewayNamespace: ""
enableGatewayListenerSets: false
# For crd: install and upgrade a DNSEndpoint CRD whose status has a Ready condition. It outlasts the release.
installDNSEndpointCRD: false
# For traefik-proxy: read the API group traefik.containo.us too.
enableTraefikLegacy: false
# For unstructured: its resources, such as virtualmachineinstances.v1.kubevirt.io or configmaps.v1.
unstructuredResources: []

# Each of these is the flag of the same name, and is passed only when it is set.
domainFilters: []
excludeDomains: []
ingressClasses: []
labelFilter: ""
annotationFilter: ""
policy: ""
registry: ""
txtPrefix: ""
txtSuffix: ""
interval: ""
logLevel: ""
logFormat: ""
# Which namespaces may claim the names at or below a domain, such as {shop.example.com: [shop]}.
# Domains that are not listed stay open to all.
domainOwners: {}
# Any other flags: a list such as [--min-ttl=1m], or a map such as {min-ttl: 1m, dry-run: true}.
extraArgs: null

# A Secret whose keys become variables, such as CF_API_TOKEN or EXTERNAL_DNS_RFC2136_TSIG_SECRET.
credentialsSecret: ""
# A Secret whose keys become files, such as azure.json.
credentialFiles:
  secret: ""
  mountPath: /etc/kubernetes
env: []
envFrom: []
extraVolumes: []
extraVolumeMounts: []

# Grant Roles in place of ClusterRoles, and read only the release's namespace.
namespaced: false
# The same, with a Role for each of these namespaces, which are then the ones read.
namespaces: []

# Answer DNS queries from the Pods themselves. It needs the provider inmemory.
serveDNS:
  enabled: false
  zones: []
  # The hosts that the parent zone delegates to.
  nameServers: []
  service:
    type: LoadBalancer
    port: 53
    annotations: {}

# No image is published. Build one with "make image" and push it to your registry.
image:
  repository: hostmaster
  # The chart's appVersion, unless it is set.
  tag: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []

fullnameOverride: ""
commonLabels: {}
rbac:
  create: true
  # In namespaced mode, add a ClusterRole for the Nodes and Namespaces that the sources read.
  allowClusterRole: false
  # Further permissions, such as those for another --crd-source-kind.
  extraRules: []

# One replica writes, and the others stand by.
replicaCount: 2
serviceAccount:
  create: true
  name: ""
  annotations: {}
resources:
  # Enough for 10,000 Ingresses.
  requests:
    cpu: 10m
    memory: 64Mi
podDisruptionBudget: true
podLabels: {}
podAnnotations: {}
priorityClassName: ""
nodeSelector: {}
tolerations: []
affinity: {}
# Without any, replicas prefer different nodes.
topologySpreadConstraints: []

# These two hold for every Pod and container, and keep them within the restricted level.
podSecurityContext:
  runAsNonRoot: true
  runAsUser: 65532
  runAsGroup: 65532
  fsGroup: 65532
  seccompProfile:
    type: RuntimeDefault
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities:
    drop: [ALL]

# The first two need the Prometheus Operator. The dashboard is a ConfigMap for Grafana's sidecar.
serviceMonitor:
  enabled: false
  labels: {}
  interval: ""
prometheusRule:
  enabled: false
  labels: {}
dashboard:
  enabled: false
  labels:
    grafana_dashboard: "1"

# A second Deployment that sends alerts about DNS and takes webhooks.
notify:
  enabled: false
  # Turn off if another release has installed them, or if you may not.
  crds: true
  # Let Providers use the tokens of ServiceAccounts. It grants the permission to make such tokens.
  workloadIdentity: false
  # The namespaces whose Alerts and Receivers may reach the whole cluster; "*" trusts all. Without
  # any, it is the release's namespace.
  trustedNamespaces: []
  # Trust no namespace, not even the release's.
  noCrossNamespaceRefs: false
  # Further RBAC permissions, for kinds that are not among the sources: get, list and watch for Alerts
  # that match labels, and get, list and patch for Receivers.
  extraRules: []
  networkPolicy:
    enabled: true
    # Who may post events, besides this release's own Pods.
    extraPeers: []
  receiverService:
    type: ClusterIP
    port: 80
    annotations: {}
  # The rest are as above.
  extraArgs: null
  env: []
  envFrom: []
  extraVolumes: []
  extraVolumeMounts: []
  replicaCount: 2
  serviceAccount:
    create: true
    name: ""
    annotations: {}
  resources:
    requests:
      cpu: 10m
      memory: 64Mi
  podDisruptionBudget: true
  podLabels: {}
  podAnnotations: {}
  priorityClassName: ""
  nodeSelector: {}
  tolerations: []
  affinity: {}
  topologySpreadConstraints: []
