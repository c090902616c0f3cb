package source

import (
	"errors"

	networkingv1 "k8s.io/api/networking/v1"

	"github.com/hostmaster-dns/hostmaster/endpoint"
)

// Translator turns an Ingress into what it asks of DNS. Its methods are pure functions, which
// neither change nor keep the Ingress, and are safe for concurrent use.
type Translator struct{ ingress *kind }

// NewTranslator checks opts, of which it ignores Kinds. An error is one line that names the option
// at fault.
func NewTranslator(opts Options) (*Translator, error) {
	opts.Kinds = nil
	kinds, err := compileKinds(opts)
	if err != nil {
		return nil, err
	}
	return &Translator{ingress: kinds[0]}, nil
}

// Claim returns what ing asks of DNS. It returns nil if a filter leaves ing out, or if ing has
// neither a name nor anything to report.
func (t *Translator) Claim(ing *networkingv1.Ingress) *endpoint.Claim {
	return t.ingress.reduce(ing, nil).claim
}

// Trace returns the claim of ing together with the reasons for it.
func (t *Translator) Trace(ing *networkingv1.Ingress) Trace {
	return t.ingress.trace(ing, nil, nil)
}

// Endpoints returns one Endpoint for each name and record type that ing asks for, or an error if
// ing cannot be understood. [Translator.Claim] also tells of the hosts that were skipped.
func (t *Translator) Endpoints(ing *networkingv1.Ingress) ([]*endpoint.Endpoint, error) {
	claim := t.Claim(ing)
	switch {
	case claim == nil:
		return nil, nil
	case claim.Problem != "":
		return nil, errors.New(claim.Resource + ": " + claim.Problem)
	}
	return endpointsOf(claim), nil
}
