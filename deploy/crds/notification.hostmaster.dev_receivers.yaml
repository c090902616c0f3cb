---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: receivers.notification.hostmaster.dev
spec:
  group: notification.hostmaster.dev
  names:
    categories:
    - hostmaster
    kind: Receiver
    listKind: ReceiverList
    plural: receivers
    shortNames:
    - hmreceiver
    singular: receiver
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.type
      name: Type
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Message
      priority: 1
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1
    schema:
      openAPIV3Schema:
        description: Receiver is a webhook that has its resources reconciled at once.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            description: ReceiverSpec says which webhooks touch which objects.
            properties:
              events:
                description: |-
                  Events are the sender's event names that are admitted, in any case. None admits all. The
                  generic types have no event names.
                items:
                  type: string
                type: array
              interval:
                default: 10m
                description: Interval is how often the Secret is read for a new token.
                maxLength: 32
                pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$
                type: string
                x-kubernetes-validations:
                - message: interval must be at most 8760h
                  rule: duration(self) <= duration('8760h')
              resourceFilter:
                description: |-
                  ResourceFilter is a CEL expression over res, an object's metadata, and req, the request's
                  JSON body. Objects for which it is false are left alone.
                maxLength: 8192
                type: string
              resources:
                description: Resources are the objects that get the annotation reconcile.fluxcd.io/requestedAt.
                items:
                  description: ReceiverResource names objects for a Receiver.
                  properties:
                    apiVersion:
                      description: APIVersion of the objects. It is needed only where
                        several API groups have the kind.
                      maxLength: 317
                      type: string
                    filter:
                      description: Filter is like resourceFilter, for this entry alone.
                        Both must hold.
                      maxLength: 8192
                      type: string
                    kind:
                      description: Kind of the objects, such as Ingress.
                      maxLength: 63
                      pattern: ^[A-Za-z][A-Za-z0-9-]*$
                      type: string
                    matchLabels:
                      additionalProperties:
                        type: string
                      description: MatchLabels are labels that an object must have,
                        all of them.
                      type: object
                    name:
                      description: Name of one object, or * for all that have matchLabels.
                      maxLength: 253
                      minLength: 1
                      type: string
                      x-kubernetes-validations:
                      - message: 'name takes no pattern: give one name, or * alone'
                        rule: self == '*' || !self.contains('*')
                    namespace:
                      description: |-
                        Namespace of the objects. The default is that of the resource that refers to them. Only a
                        resource in a trusted namespace may name another, or * for the whole cluster.
                      maxLength: 63
                      pattern: ^(\*|[a-z0-9]([-a-z0-9]*[a-z0-9])?)?$
                      type: string
                  required:
                  - kind
                  - name
                  type: object
                  x-kubernetes-validations:
                  - message: the name * needs matchLabels; {} selects every object
                    rule: self.name != '*' || has(self.matchLabels)
                maxItems: 5000
                minItems: 1
                type: array
              secretRef:
                description: SecretRef names a Secret whose key token makes the webhook's
                  path and checks its requests.
                properties:
                  name:
                    description: Name of the object.
                    maxLength: 253
                    minLength: 1
                    type: string
                required:
                - name
                type: object
              suspend:
                description: Suspend has the webhook answer 503.
                type: boolean
              type:
                description: Type is the sender's format.
                enum:
                - generic
                - generic-hmac
                - github
                - gitlab
                - bitbucket
                type: string
            required:
            - resources
            - secretRef
            - type
            type: object
          status:
            default:
              observedGeneration: -1
            description: ReceiverStatus is what the controller last found.
            properties:
              conditions:
                description: Conditions are Ready and, while the spec is at fault,
                  Stalled.
                items:
                  description: Condition contains details for one aspect of the current
                    state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: |-
                        lastTransitionTime is the last time the condition transitioned from one status to another.
                        This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: |-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      description: |-
                        observedGeneration represents the .metadata.generation that the condition was set based upon.
                        For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date
                        with respect to the current state of the instance.
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      description: |-
                        reason contains a programmatic identifier indicating the reason for the condition's last transition.
                        Producers of specific condition types may define expected values and meanings for this field,
                        and whether the values are considered a guaranteed API.
                        The value should be a CamelCase string.
                        This field may not be empty.
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              lastHandledReconcileAt:
                description: LastHandledReconcileAt is the last value seen in the
                  annotation reconcile.fluxcd.io/requestedAt.
                type: string
              observedGeneration:
                description: ObservedGeneration is the generation that the conditions
                  are about.
                format: int64
                type: integer
              webhookPath:
                description: |-
                  WebhookPath is the path to post to. It is left out for the type generic, where the path is
                  the only credential.
                type: string
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
