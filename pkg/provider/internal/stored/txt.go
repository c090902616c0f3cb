package stored

import (
	"slices"
	"strings"

	"github.com/hostmaster-dns/hostmaster/endpoint"
)

// OneString joins the strings of a long TXT value within one pair of quotes, which is the only form
// in which ExternalDNS and its plugins know an ownership record. A value with escapes stays as it is.
func OneString(value string) string {
	if !strings.Contains(value, `" "`) || strings.Contains(value, `\`) {
		return value
	}
	return `"` + endpoint.UnquoteTXT(value) + `"`
}

// NewValues returns the values of edit.New as they are to be stored: an ownership record that was
// not read from the zone goes through [OneString]. A user's text stays split.
func NewValues(edit endpoint.Edit) []string {
	values := slices.Clone(edit.New.Values)
	for i, value := range values {
		isOwnership := edit.Ownership || strings.HasPrefix(value, plainOwnership)
		if isOwnership && (edit.Old == nil || !slices.Contains(edit.Old.Values, value)) {
			values[i] = OneString(value)
		}
	}
	return Values(edit.New.Type, values)
}
