---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: alerts.notification.hostmaster.dev
spec:
  group: notification.hostmaster.dev
  names:
    categories:
    - hostmaster
    kind: Alert
    listKind: AlertList
    plural: alerts
    shortNames:
    - hmalert
    singular: alert
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.providerRef.name
      name: Provider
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
        description: Alert sends the events of some objects to a Provider.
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
            description: AlertSpec says which events go where.
            properties:
              eventMetadata:
                additionalProperties:
                  type: string
                description: EventMetadata is added to each event.
                type: object
              eventSeverity:
                default: info
                description: EventSeverity is info for every event, or error for errors
                  alone.
                enum:
                - info
                - error
                type: string
              eventSources:
                description: EventSources are the objects whose events are sent.
                items:
                  description: Reference names objects of any kind.
                  properties:
                    apiVersion:
                      description: APIVersion of the objects. It is needed only where
                        several API groups have the kind.
                      maxLength: 317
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
                maxItems: 5000
                minItems: 1
                type: array
              exclusionList:
                description: ExclusionList holds Go regular expressions. A message
                  that matches one is not sent.
                items:
                  maxLength: 2048
                  type: string
                maxItems: 256
                type: array
              inclusionList:
                description: InclusionList holds Go regular expressions. If there
                  are any, the message must match one.
                items:
                  maxLength: 2048
                  type: string
                maxItems: 256
                type: array
              providerRef:
                description: ProviderRef names the Provider that gets the events.
                properties:
                  name:
                    description: Name of the object.
                    maxLength: 253
                    minLength: 1
                    type: string
                required:
                - name
                type: object
              summary:
                description: Summary is the older spelling of eventMetadata.summary.
                maxLength: 255
                type: string
              suspend:
                description: Suspend stops the sending. Events are not kept for later.
                type: boolean
            required:
            - eventSources
            - providerRef
            type: object
          status:
            default:
              observedGeneration: -1
            description: Status is what the controller last found.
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
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
