package v1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Names with a meaning to the controller.
const (
	// RequestedAtAnnotation is what a Receiver sets on its resources. Setting it on an Alert,
	// Provider or Receiver has that checked again.
	RequestedAtAnnotation = "reconcile.fluxcd.io/requestedAt"
	// WatchLabel with the value WatchEnabled marks a Secret whose changes are acted on at once.
	WatchLabel   = "reconcile.fluxcd.io/watch"
	WatchEnabled = "Enabled"
	// AnyName in a reference stands for every object that has the reference's labels.
	AnyName = "*"
	// AnyNamespace in a reference stands for the whole cluster. Only a trusted namespace may use it.
	AnyNamespace = "*"
)

// The types of condition.
const (
	// ConditionReady is on every resource, with one of the reasons below.
	ConditionReady = "Ready"
	// ConditionStalled is there while only a change to the spec can make the resource ready.
	ConditionStalled = "Stalled"
)

// The reasons of conditions.
const (
	ReasonSucceeded            = "Succeeded"
	ReasonSuspended            = "Suspended"
	ReasonAccessDenied         = "AccessDenied"
	ReasonInvalidRegexp        = "InvalidRegexp"
	ReasonInvalidCELExpression = "InvalidCELExpression"
	ReasonInvalidLabels        = "InvalidLabels"
	ReasonInvalidConfiguration = "InvalidConfiguration"
	ReasonKindUnavailable      = "KindUnavailable"
	ReasonProviderNotFound     = "ProviderNotFound"
	ReasonProviderNotReady     = "ProviderNotReady"
	ReasonSecretUnavailable    = "SecretUnavailable"
	ReasonIdentityUnavailable  = "IdentityUnavailable"
	ReasonTokenNotFound        = "TokenNotFound"
)

// LocalReference names an object in the same namespace.
type LocalReference struct {
	// Name of the object.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	Name string `json:"name"`
}

// Reference names objects of any kind.
type Reference struct {
	// APIVersion of the objects. It is needed only where several API groups have the kind.
	// +kubebuilder:validation:MaxLength=317
	// +optional
	APIVersion string `json:"apiVersion,omitempty"`

	// Kind of the objects, such as Ingress.
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[A-Za-z][A-Za-z0-9-]*$`
	Kind string `json:"kind"`

	// Name of one object, or * for all that have matchLabels.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:XValidation:rule="self == '*' || !self.contains('*')",message="name takes no pattern: give one name, or * alone"
	Name string `json:"name"`

	// Namespace of the objects. The default is that of the resource that refers to them. Only a
	// resource in a trusted namespace may name another, or * for the whole cluster.
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^(\*|[a-z0-9]([-a-z0-9]*[a-z0-9])?)?$`
	// +optional
	Namespace string `json:"namespace,omitempty"`

	// MatchLabels are labels that an object must have, all of them.
	// +optional
	MatchLabels map[string]string `json:"matchLabels,omitzero"`
}

// Status is what the controller last found.
type Status struct {
	// ObservedGeneration is the generation that the conditions are about.
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`

	// LastHandledReconcileAt is the last value seen in the annotation reconcile.fluxcd.io/requestedAt.
	// +optional
	LastHandledReconcileAt string `json:"lastHandledReconcileAt,omitempty"`

	// Conditions are Ready and, while the spec is at fault, Stalled.
	// +listType=map
	// +listMapKey=type
	// +optional
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}
