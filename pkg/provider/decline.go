package provider

// Decliner is a [Normalizer] that can say why it leaves a name out.
type Decliner interface {
	// WhyDeclined returns the cause and what to do about it, or "" for a name that the zone takes.
	// It does no I/O. The owners of objects read the text, so it quotes no reply of the service.
	WhyDeclined(name string) string
}
