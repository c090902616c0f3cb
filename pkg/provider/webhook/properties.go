package webhook

import (
	"slices"
	"strings"

	"github.com/hostmaster-dns/hostmaster/endpoint"
)

// propertyPrefix starts the name of a property that comes from a webhook- annotation.
const propertyPrefix = "webhook/"

// comparableProperties gives properties one form, whether they are wanted or listed. Some plugins,
// such as MikroTik's, take "webhook/comment" and list "comment", and list "disabled" on every record.
func comparableProperties(properties endpoint.ProviderSpecific) endpoint.ProviderSpecific {
	var out endpoint.ProviderSpecific
	for _, property := range properties {
		_, hasBothForms := properties.Get(propertyPrefix + property.Name)
		if !strings.Contains(property.Name, "/") && property.Name != endpoint.AliasProperty && !hasBothForms {
			property.Name = propertyPrefix + property.Name
		}
		if property.Name != propertyPrefix+"disabled" || property.Value != "false" {
			out = append(out, property)
		}
	}
	out.Sort()
	return out
}

// spellings keeps the properties of adjusted sets as the plugin gave them, where that is not the
// comparable form. The plugin expects them back so.
type spellings map[endpoint.Key]endpoint.ProviderSpecific

// learn gives an adjusted set comparable properties.
func (s spellings) learn(set *endpoint.Record) {
	spelled := set.Properties
	set.Properties = comparableProperties(spelled)
	if slices.Equal(spelled, set.Properties) {
		delete(s, set.Key())
	} else {
		s[set.Key()] = spelled
	}
}

// of returns the properties to write for edit.New. An ownership record has those of the set that it owns.
func (s spellings) of(change endpoint.Change, edit endpoint.Edit) endpoint.ProviderSpecific {
	keys := []endpoint.Key{edit.Key()}
	if edit.Ownership && len(s) > 0 {
		for _, recordType := range endpoint.RecordTypes() {
			keys = append(keys, endpoint.Key{Name: change.Name, Type: recordType, SetIdentifier: edit.New.SetIdentifier})
		}
	}
	for _, key := range keys {
		if spelled, found := s[key]; found && slices.Equal(comparableProperties(spelled), edit.New.Properties) {
			return spelled
		}
	}
	return edit.New.Properties
}
