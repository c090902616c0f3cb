txtOwnerId: my-cluster
provider:
  name: webhook
  webhook:
    image:
      repository: REGISTRY/external-dns
      tag: v0.22.0
    args:
      - --webhook-server
      - --provider=ovh
      - --source=empty
      - --policy=sync
      - --metrics-address=:8080
    credentialsSecret: provider-credentials
