package azure

import (
	"context"
	"strings"

	"github.com/hostmaster-dns/hostmaster/endpoint"
)

const (
	// tagsProperty is the annotation as it is written: key=value pairs between commas.
	tagsProperty = "azure/tags"
	// metadataPrefix starts the name of a property that is one stored key, whose value may hold commas.
	metadataPrefix = "azure/metadata-"
)

func (z *zone) Normalize(_ context.Context, wanted []endpoint.Record) ([]endpoint.Record, error) {
	for i := range wanted {
		var metadata map[string]*string
		if z.tags {
			metadata = metadataOf(wanted[i].Properties)
		}
		wanted[i].Properties = metadataProperties(metadata)
	}
	return wanted, nil
}

// metadataOf reads both forms of property. As in ExternalDNS, a tag without a key or a value is left
// out. So is one whose key Azure would accept and not store.
func metadataOf(properties endpoint.ProviderSpecific) map[string]*string {
	metadata := map[string]*string{}
	for _, property := range properties {
		if key, ok := strings.CutPrefix(property.Name, metadataPrefix); ok && storable(key) {
			metadata[key] = &property.Value
		}
	}
	tags, _ := properties.Get(tagsProperty)
	for tag := range strings.FieldsFuncSeq(tags, func(r rune) bool { return r == ',' || r == '\n' }) {
		key, text, _ := strings.Cut(tag, "=")
		key = strings.TrimSpace(key)
		text = strings.TrimSpace(text)
		if storable(key) && text != "" {
			metadata[key] = &text
		}
	}
	if len(metadata) == 0 {
		return nil
	}
	return metadata
}

// storable reports whether Azure keeps a tag with this key.
func storable(key string) bool {
	const allowed = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789._-"
	return key != "" && strings.Trim(key, allowed) == ""
}

func metadataProperties(metadata map[string]*string) (properties endpoint.ProviderSpecific) {
	for key, text := range metadata {
		properties = append(properties, endpoint.ProviderSpecificProperty{Name: metadataPrefix + key, Value: value(text)})
	}
	properties.Sort()
	return properties
}
