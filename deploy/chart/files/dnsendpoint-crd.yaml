# DNSEndpoint, with the fields that ExternalDNS gives it, and with conditions in its status. The
# schema checks no values, so that every object that exists stays valid. Hostmaster reports bad ones.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: dnsendpoints.externaldns.k8s.io
  annotations:
    # The API server demands this annotation in every group that ends in k8s.io.
    api-approved.kubernetes.io: unapproved, this is Hostmaster's definition of ExternalDNS's API
    helm.sh/resource-policy: keep
spec:
  group: externaldns.k8s.io
  scope: Namespaced
  names: {kind: DNSEndpoint, listKind: DNSEndpointList, plural: dnsendpoints, singular: dnsendpoint}
  versions:
  - name: v1alpha1
    served: true
    storage: true
    subresources:
      status: {}
    additionalPrinterColumns:
    - {name: Ready, type: string, jsonPath: '.status.conditions[?(@.type=="Ready")].status'}
    - {name: Reason, type: string, jsonPath: '.status.conditions[?(@.type=="Ready")].reason'}
    - {name: Message, type: string, jsonPath: '.status.conditions[?(@.type=="Ready")].message', priority: 1}
    - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
    schema:
      openAPIV3Schema:
        description: DNS record sets of any type, to be published.
        type: object
        properties:
          apiVersion: {type: string}
          kind: {type: string}
          metadata: {type: object}
          spec:
            type: object
            properties:
              endpoints:
                description: One entry for each name and type.
                type: array
                items:
                  type: object
                  properties:
                    dnsName: {type: string, description: "The whole name, such as www.example.com."}
                    recordType: {type: string, description: "A, AAAA, CNAME, TXT, MX, SRV, NS, CAA, PTR, NAPTR, DNAME, HTTPS or SVCB."}
                    targets:
                      description: The values, as in a zone file. A final dot is optional, and so are the quotes of a text.
                      type: array
                      items: {type: string}
                    recordTTL: {type: integer, format: int64, description: The time to live in seconds.}
                    setIdentifier: {type: string, description: Tells apart the weighted or failover sets of one name.}
                    providerSpecific:
                      description: Settings that only some providers know, such as alias or aws/weight.
                      type: array
                      items:
                        type: object
                        properties:
                          name: {type: string}
                          value: {type: string}
                    labels:
                      description: Stored, and not read by Hostmaster.
                      type: object
                      additionalProperties: {type: string}
          status:
            type: object
            properties:
              observedGeneration: {type: integer, format: int64, description: The latest generation that was wholly in DNS.}
              conditions:
                description: Ready says whether the records are in DNS and, if they are not, why.
                type: array
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys: [type]
                items:
                  type: object
                  required: [type, status]
                  properties:
                    type: {type: string}
                    status: {type: string, enum: ["True", "False", Unknown]}
                    reason: {type: string}
                    message: {type: string}
                    observedGeneration: {type: integer, format: int64, description: The generation that the condition is about.}
                    lastTransitionTime: {type: string, format: date-time}
