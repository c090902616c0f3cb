package cli

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/source"
)

// query is what explain or wait is asked about: a DNS name, or an object.
type query struct {
	text     string
	isObject bool
	// invalid is why text is no DNS name. It is nil for an object.
	invalid error
}

// parseQuery reads the operand of the command of this name.
func parseQuery(command, text string) (query, error) {
	text = strings.TrimSpace(text)
	if address, err := url.Parse(text); err == nil && address.Host != "" {
		text = address.Hostname()
	}
	if text == "" {
		return query{}, fmt.Errorf("name a DNS name or an object: hostmaster %s NAME FLAGS, or hostmaster %[1]s KIND/NAMESPACE/NAME FLAGS", command)
	}
	if strings.Contains(text, "/") {
		return query{text: text, isObject: true}, nil
	}
	name, err := endpoint.ParseName(text)
	if err != nil {
		return query{text: text, invalid: err}, nil
	}
	return query{text: name}, nil
}

// trace returns the trace of the object that the query names, or nil if there is none.
func (q query) trace(ctx context.Context, objects *source.Objects) (*source.Trace, error) {
	traces, err := objects.Explain(ctx, q.text)
	if err != nil || len(traces) == 0 {
		return nil, err
	}
	if len(traces) > 1 {
		return nil, fmt.Errorf("%s could be %s or %s; give its kind too", q.text, traces[0].Resource, traces[1].Resource)
	}
	return &traces[0], nil
}

// noSuchObject is the text for a query about an object that was not found.
func (q query) noSuchObject(objects *source.Objects) string {
	return fmt.Sprintf("there is no object %s, or you may not list it; write KIND/NAMESPACE/NAME, where --source reads these kinds: %s",
		q.text, strings.Join(objects.Kinds(), ", "))
}

// claimedNames returns the names that a claim, which may be nil, asks for, in order. Like the controller, it
// leaves out an optional record set whose type is not among the managed ones.
func claimedNames(claim *endpoint.Claim, managedTypes []string) []string {
	if claim == nil {
		return nil
	}
	names := slices.Clone(claim.Names)
	for _, record := range claim.Records {
		if !record.Optional || slices.Contains(managedTypes, record.Type) {
			names = append(names, record.Name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
