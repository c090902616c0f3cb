# Code generated from deploy/chart by "make manifests". DO NOT EDIT.
apiVersion: v1
kind: Namespace
metadata:
  name: hostmaster
  labels:
    pod-security.kubernetes.io/enforce: restricted
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
    helm.sh/resource-policy: keep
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
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
    helm.sh/resource-policy: keep
  name: providers.notification.hostmaster.dev
spec:
  group: notification.hostmaster.dev
  names:
    categories:
    - hostmaster
    kind: Provider
    listKind: ProviderList
    plural: providers
    shortNames:
    - hmprovider
    singular: provider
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
        description: Provider is a service that takes notifications.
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
            description: ProviderSpec says where a service is and how to reach it.
            properties:
              address:
                description: Address is the service's URL. One that holds a secret
                  belongs in the Secret instead.
                maxLength: 2048
                type: string
              certSecretRef:
                description: |-
                  CertSecretRef names a Secret with ca.crt, which replaces the system's roots, or a client
                  certificate in tls.crt and tls.key, or both.
                properties:
                  name:
                    description: Name of the object.
                    maxLength: 253
                    minLength: 1
                    type: string
                required:
                - name
                type: object
              channel:
                description: Channel is the Slack channel, Telegram chat, Matrix room
                  or PagerDuty routing key.
                maxLength: 2048
                type: string
              commitStatusExpr:
                description: CommitStatusExpr is accepted for manifests from Flux.
                  No type here uses it.
                type: string
              interval:
                description: Interval is how often the Provider's Secrets are checked
                  for its status. The default is 10m.
                maxLength: 32
                pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$
                type: string
                x-kubernetes-validations:
                - message: interval must be at most 8760h
                  rule: duration(self) <= duration('8760h')
              proxy:
                description: Proxy is a proxy's URL. ProxySecretRef overrides it.
                maxLength: 2048
                type: string
              proxySecretRef:
                description: ProxySecretRef names a Secret with a proxy's address,
                  and its username and password if any.
                properties:
                  name:
                    description: Name of the object.
                    maxLength: 253
                    minLength: 1
                    type: string
                required:
                - name
                type: object
              secretRef:
                description: |-
                  SecretRef names a Secret with any of the keys address, token, username, password, headers
                  and proxy. They override the spec.
                properties:
                  name:
                    description: Name of the object.
                    maxLength: 253
                    minLength: 1
                    type: string
                required:
                - name
                type: object
              serviceAccountName:
                description: |-
                  ServiceAccountName is the ServiceAccount whose identity a generic or generic-hmac Provider
                  sends as a bearer token.
                maxLength: 253
                type: string
              suspend:
                description: Suspend stops the sending. Events are not kept for later.
                type: boolean
              timeout:
                description: Timeout bounds one attempt at a delivery. The default
                  is 15s.
                maxLength: 32
                pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$
                type: string
                x-kubernetes-validations:
                - message: timeout must be above 0s and at most 1h
                  rule: duration(self) > duration('0s') && duration(self) <= duration('1h')
              type:
                description: Type is the service's format.
                enum:
                - generic
                - generic-hmac
                - slack
                - discord
                - msteams
                - googlechat
                - telegram
                - matrix
                - pagerduty
                - opsgenie
                - alertmanager
                - grafana
                type: string
              username:
                description: Username is the name that Slack and Discord show as the
                  sender.
                maxLength: 2048
                type: string
            required:
            - type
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
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
    helm.sh/resource-policy: keep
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
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: "hostmaster"
  namespace: "hostmaster"
  labels:
    app.kubernetes.io/component: dns
    app.kubernetes.io/instance: hostmaster
    app.kubernetes.io/name: hostmaster
spec:
  replicas: 2
  selector:
    matchLabels:
      app.kubernetes.io/name: hostmaster
      app.kubernetes.io/instance: "hostmaster"
      app.kubernetes.io/component: dns
  template:
    metadata:
      labels:
        app.kubernetes.io/component: dns
        app.kubernetes.io/instance: hostmaster
        app.kubernetes.io/name: hostmaster
    spec:
      serviceAccountName: "hostmaster"
      automountServiceAccountToken: true
      enableServiceLinks: false
      terminationGracePeriodSeconds: 45
      securityContext:
        fsGroup: 65532
        runAsGroup: 65532
        runAsNonRoot: true
        runAsUser: 65532
        seccompProfile:
          type: RuntimeDefault
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: hostmaster
              app.kubernetes.io/instance: "hostmaster"
              app.kubernetes.io/component: dns
      volumes:
      - name: credentials
        secret:
          optional: true
          secretName: hostmaster-files
      containers:
        - name: hostmaster
          args:
            - run
            - "--provider=$(EXTERNAL_DNS_PROVIDER)"
            - "--txt-owner-id=$(EXTERNAL_DNS_TXT_OWNER_ID)"
            - --enable-leader-election
            - --leader-election-id=hostmaster
            - "--events-addr=http://hostmaster-notify.hostmaster.svc:9090/"
          ports:
            - name: metrics
              containerPort: 7979
          image: "hostmaster:dev"
          imagePullPolicy: IfNotPresent
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
              - ALL
            readOnlyRootFilesystem: true
          resources:
            requests:
              cpu: 10m
              memory: 64Mi
          livenessProbe:
            httpGet:
              path: /healthz
              port: metrics
            initialDelaySeconds: 10
            timeoutSeconds: 5
          readinessProbe:
            httpGet:
              path: /readyz
              port: metrics
            periodSeconds: 5
            timeoutSeconds: 5
          env:
          - name: EXTERNAL_DNS_TXT_OWNER_ID
            valueFrom:
              configMapKeyRef:
                key: EXTERNAL_DNS_TXT_OWNER_ID
                name: hostmaster
          - name: EXTERNAL_DNS_PROVIDER
            valueFrom:
              configMapKeyRef:
                key: EXTERNAL_DNS_PROVIDER
                name: hostmaster
          envFrom:
          - configMapRef:
              name: hostmaster
          - secretRef:
              name: hostmaster
              optional: true
          volumeMounts:
          - mountPath: /etc/kubernetes
            name: credentials
            readOnly: true
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: "hostmaster-notify"
  namespace: "hostmaster"
  labels:
    app.kubernetes.io/component: notify
    app.kubernetes.io/instance: hostmaster
    app.kubernetes.io/name: hostmaster
spec:
  replicas: 2
  selector:
    matchLabels:
      app.kubernetes.io/name: hostmaster
      app.kubernetes.io/instance: "hostmaster"
      app.kubernetes.io/component: notify
  template:
    metadata:
      labels:
        app.kubernetes.io/component: notify
        app.kubernetes.io/instance: hostmaster
        app.kubernetes.io/name: hostmaster
    spec:
      serviceAccountName: "hostmaster-notify"
      automountServiceAccountToken: true
      enableServiceLinks: false
      terminationGracePeriodSeconds: 45
      securityContext:
        fsGroup: 65532
        runAsGroup: 65532
        runAsNonRoot: true
        runAsUser: 65532
        seccompProfile:
          type: RuntimeDefault
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: hostmaster
              app.kubernetes.io/instance: "hostmaster"
              app.kubernetes.io/component: notify
      containers:
        - name: notify
          args:
            - notify
            - --enable-leader-election
            - --leader-election-id=hostmaster-notify
          ports:
            - name: events
              containerPort: 9090
            - name: receiver
              containerPort: 9292
            - name: health
              containerPort: 9440
            - name: metrics
              containerPort: 8080
          image: "hostmaster:dev"
          imagePullPolicy: IfNotPresent
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
              - ALL
            readOnlyRootFilesystem: true
          resources:
            requests:
              cpu: 10m
              memory: 64Mi
          livenessProbe:
            httpGet:
              path: /healthz
              port: health
            initialDelaySeconds: 10
            timeoutSeconds: 5
          readinessProbe:
            httpGet:
              path: /readyz
              port: health
            periodSeconds: 5
            timeoutSeconds: 5
          env:
          - name: RUNTIME_NAMESPACE
            valueFrom:
              fieldRef:
                fieldPath: metadata.namespace
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: "hostmaster-notify"
  namespace: "hostmaster"
  labels:
    app.kubernetes.io/component: notify
    app.kubernetes.io/instance: hostmaster
    app.kubernetes.io/name: hostmaster
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: hostmaster
      app.kubernetes.io/instance: "hostmaster"
      app.kubernetes.io/component: notify
  policyTypes: [Ingress]
  ingress:
    # Whoever reaches the event port can raise an alert.
    - ports:
        - port: 9090
      from:
        - podSelector:
            matchLabels:
              app.kubernetes.io/name: hostmaster
              app.kubernetes.io/instance: "hostmaster"
              app.kubernetes.io/component: dns
    - ports:
        - port: 9292
        - port: 9440
        - port: 8080
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: "hostmaster"
  namespace: "hostmaster"
  labels:
    app.kubernetes.io/component: dns
    app.kubernetes.io/instance: hostmaster
    app.kubernetes.io/name: hostmaster
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: hostmaster
      app.kubernetes.io/instance: "hostmaster"
      app.kubernetes.io/component: dns
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: "hostmaster-notify"
  namespace: "hostmaster"
  labels:
    app.kubernetes.io/component: notify
    app.kubernetes.io/instance: hostmaster
    app.kubernetes.io/name: hostmaster
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: hostmaster
      app.kubernetes.io/instance: "hostmaster"
      app.kubernetes.io/component: notify
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: "hostmaster:hostmaster"
  labels:
    app.kubernetes.io/component: dns
    app.kubernetes.io/instance: hostmaster
    app.kubernetes.io/name: hostmaster
rules:
  - apiGroups: [networking.k8s.io]
    resources: [ingresses]
    verbs: [get, list, watch]
  - apiGroups: [events.k8s.io]
    resources: [events]
    verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: "hostmaster:hostmaster-notify"
  labels:
    app.kubernetes.io/component: notify
    app.kubernetes.io/instance: hostmaster
    app.kubernetes.io/name: hostmaster
rules:
  - apiGroups: [notification.hostmaster.dev]
    resources: [alerts, providers, receivers]
    verbs: [list, watch]
  - apiGroups: [notification.hostmaster.dev]
    resources: [alerts/status, providers/status, receivers/status]
    verbs: [patch]
  - apiGroups: [""]
    resources: [secrets]
    verbs: [get, list, watch]
  - apiGroups: [events.k8s.io]
    resources: [events]
    verbs: [create]
  - apiGroups: [networking.k8s.io]
    resources: [ingresses]
    verbs: [get, list, watch, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: "hostmaster:hostmaster"
  labels:
    app.kubernetes.io/component: dns
    app.kubernetes.io/instance: hostmaster
    app.kubernetes.io/name: hostmaster
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: "hostmaster:hostmaster"
subjects:
  - kind: ServiceAccount
    name: "hostmaster"
    namespace: "hostmaster"
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: "hostmaster:hostmaster-notify"
  labels:
    app.kubernetes.io/component: notify
    app.kubernetes.io/instance: hostmaster
    app.kubernetes.io/name: hostmaster
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: "hostmaster:hostmaster-notify"
subjects:
  - kind: ServiceAccount
    name: "hostmaster-notify"
    namespace: "hostmaster"
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: "hostmaster-lease"
  namespace: "hostmaster"
  labels:
    app.kubernetes.io/component: dns
    app.kubernetes.io/instance: hostmaster
    app.kubernetes.io/name: hostmaster
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: ["hostmaster"]
    verbs: [get, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: "hostmaster-notify-lease"
  namespace: "hostmaster"
  labels:
    app.kubernetes.io/component: notify
    app.kubernetes.io/instance: hostmaster
    app.kubernetes.io/name: hostmaster
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: ["hostmaster-notify"]
    verbs: [get, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: "hostmaster-lease"
  namespace: "hostmaster"
  labels:
    app.kubernetes.io/component: dns
    app.kubernetes.io/instance: hostmaster
    app.kubernetes.io/name: hostmaster
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: "hostmaster-lease"
subjects:
  - kind: ServiceAccount
    name: "hostmaster"
    namespace: "hostmaster"
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: "hostmaster-notify-lease"
  namespace: "hostmaster"
  labels:
    app.kubernetes.io/component: notify
    app.kubernetes.io/instance: hostmaster
    app.kubernetes.io/name: hostmaster
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: "hostmaster-notify-lease"
subjects:
  - kind: ServiceAccount
    name: "hostmaster-notify"
    namespace: "hostmaster"
---
apiVersion: v1
kind: Service
metadata:
  name: "hostmaster"
  namespace: "hostmaster"
  labels:
    app.kubernetes.io/component: dns
    app.kubernetes.io/instance: hostmaster
    app.kubernetes.io/name: hostmaster
spec:
  selector:
    app.kubernetes.io/name: hostmaster
    app.kubernetes.io/instance: "hostmaster"
    app.kubernetes.io/component: dns
  ports:
    - name: metrics
      port: 7979
      targetPort: metrics
---
apiVersion: v1
kind: Service
metadata:
  name: "hostmaster-notify"
  namespace: "hostmaster"
  labels:
    app.kubernetes.io/component: notify
    app.kubernetes.io/instance: hostmaster
    app.kubernetes.io/name: hostmaster
spec:
  # Each replica remembers repeats for itself, so a sender should stay with one.
  sessionAffinity: ClientIP
  selector:
    app.kubernetes.io/name: hostmaster
    app.kubernetes.io/instance: "hostmaster"
    app.kubernetes.io/component: notify
  ports:
    - name: events
      port: 9090
      targetPort: events
    - name: metrics
      port: 8080
      targetPort: metrics
---
apiVersion: v1
kind: Service
metadata:
  name: "hostmaster-notify-receiver"
  namespace: "hostmaster"
  labels:
    app.kubernetes.io/component: notify
    app.kubernetes.io/instance: hostmaster
    app.kubernetes.io/name: hostmaster
spec:
  type: ClusterIP
  selector:
    app.kubernetes.io/name: hostmaster
    app.kubernetes.io/instance: "hostmaster"
    app.kubernetes.io/component: notify
  ports:
    - name: receiver
      port: 80
      targetPort: receiver
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: "hostmaster"
  namespace: "hostmaster"
  labels:
    app.kubernetes.io/component: dns
    app.kubernetes.io/instance: hostmaster
    app.kubernetes.io/name: hostmaster
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: "hostmaster-notify"
  namespace: "hostmaster"
  labels:
    app.kubernetes.io/component: notify
    app.kubernetes.io/instance: hostmaster
    app.kubernetes.io/name: hostmaster
