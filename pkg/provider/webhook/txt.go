package webhook

import (
	"slices"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/provider/internal/stored"
	"github.com/hostmaster-dns/hostmaster/pkg/registry"
)

// ExternalDNS gives a plugin a TXT value as the user wrote it. Some plugins need quotes and others
// would serve them, so each value is sent in the way that its user chose.

// noteQuotes remembers that choice for a wanted set, whose properties do not reach Apply.
func (z *zone) noteQuotes(set *endpoint.Record) {
	if quoted, _ := set.Properties.Get(endpoint.QuotedProperty); quoted == "true" {
		z.quoted[set.Key()] = true
	} else if set.Type == endpoint.RecordTypeTXT {
		delete(z.quoted, set.Key())
	}
}

// newValues returns the values of edit.New as they are to be stored. Those that were read stay as they are.
func (z *zone) newValues(edit endpoint.Edit) []string {
	values := stored.NewValues(edit)
	if edit.New.Type != endpoint.RecordTypeTXT || edit.Ownership || z.quoted[edit.Key()] {
		return values
	}
	for i, value := range values {
		wasRead := edit.Old != nil && slices.Contains(edit.Old.Values, value)
		if text := endpoint.UnquoteTXT(value); !wasRead && !registry.MentionsHeritage(value) && endpoint.NeedsNoQuotes(text) {
			values[i] = text
		}
	}
	return stored.Values(edit.New.Type, values)
}

// requoted returns TXT values as [endpoint.QuoteTXT] has them.
func requoted(values []string) []string {
	texts := make([]string, len(values))
	for i, value := range values {
		texts[i] = endpoint.QuoteTXT(endpoint.UnquoteTXT(value))
	}
	return stored.Values(endpoint.RecordTypeTXT, texts)
}

// servedTexts returns TXT values in the one spelling that the handler both lists and adjusts to.
// ExternalDNS compares the two as text, and would otherwise update the set on every pass.
func servedTexts(values []string) []string {
	texts := requoted(values)
	for i, value := range texts {
		texts[i] = stored.OneString(value)
	}
	return texts
}
