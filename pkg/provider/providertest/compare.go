package providertest

import (
	"slices"

	"github.com/hostmaster-dns/hostmaster/endpoint"
)

func (c *trial) compare(what string, got, expected sets, same func(got, expected *endpoint.Record) bool) {
	c.Helper()
	for key, want := range expected {
		if have, ok := got[key]; !ok {
			c.Fatalf("%s lacks %s", what, &want)
		} else if !same(&have, &want) {
			c.Fatalf("%s has\n\t%s (token %q), not\n\t%s (token %q)", what, &have, have.Token, &want, want.Token)
		}
	}
	for key, have := range got {
		if _, ok := expected[key]; !ok {
			c.Fatalf("%s has %s, which should not be there", what, &have)
		}
	}
}

func identical(a, b *endpoint.Record) bool { return a.Equal(b) && a.Token == b.Token }

// satisfies reports whether the planner would leave a stored set alone when asked for wanted.
func satisfies(stored, wanted *endpoint.Record) bool {
	if wanted.TTL != 0 && wanted.TTL != stored.TTL {
		return false
	}
	if wanted.Type == endpoint.RecordTypeTXT {
		return slices.Equal(texts(stored), texts(wanted))
	}
	return slices.Equal(stored.Values, wanted.Values) && slices.Equal(stored.Properties, wanted.Properties)
}

func texts(set *endpoint.Record) []string {
	out := make([]string, len(set.Values))
	for i, value := range set.Values {
		out[i] = endpoint.UnquoteTXT(value)
	}
	slices.Sort(out)
	return out
}
