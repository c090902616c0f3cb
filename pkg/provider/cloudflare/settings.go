package cloudflare

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/hostmaster-dns/hostmaster/endpoint"
)

// Cloudflare's properties are named after their annotations.
const (
	propertyProxied = "external-dns.kubernetes.io/cloudflare-proxied"
	propertyComment = "external-dns.kubernetes.io/cloudflare-record-comment"
	propertyTags    = "external-dns.kubernetes.io/cloudflare-tags"
)

// settings are what an entry has beside its data.
type settings struct {
	Proxied bool     `json:"proxied"`
	Comment string   `json:"comment"`
	Tags    []string `json:"tags"`
}

func (z *zone) Normalize(_ context.Context, wanted []endpoint.Record) ([]endpoint.Record, error) {
	for i := range wanted {
		r := &wanted[i]
		if !hasProperties(r.Type) {
			r.Properties = nil
			continue
		}
		s, err := z.settingsOf(r)
		if err != nil {
			continue // for Apply to reject
		}
		r.Properties = s.properties()
		if s.Proxied && r.TTL != 0 {
			r.TTL = automaticTTL
		}
	}
	return wanted, nil
}

// settingsOf returns the settings that r asks for, as far as its type and the zone's plan allow.
func (z *zone) settingsOf(r *endpoint.Record) (settings, error) {
	s := settings{Proxied: z.config.Proxied, Comment: z.config.Comment}
	if text, _ := r.Properties.Get(propertyProxied); text != "" {
		var err error
		// Guessing could show the world an address that was meant to be hidden.
		if s.Proxied, err = strconv.ParseBool(strings.ToLower(strings.TrimSpace(text))); err != nil {
			return s, fmt.Errorf("the annotation cloudflare-proxied is %q, and must be true or false", text)
		}
	}
	s.Proxied = s.Proxied && endpoint.FamilyOf(r.Type) == endpoint.FamilyAddresses

	if comment, ok := r.Properties.Get(propertyComment); ok {
		s.Comment = comment
	}
	comment := []rune(oneLine(s.Comment))
	s.Comment = strings.TrimSpace(string(comment[:min(len(comment), z.maxComment)]))

	tags, _ := r.Properties.Get(propertyTags)
	s.Tags = splitTags(tags)
	return s, nil
}

// oneLine replaces control characters, which a comment may not hold, with spaces.
func oneLine(text string) string {
	return strings.Join(strings.FieldsFunc(strings.TrimSpace(text), unicode.IsControl), " ")
}

// splitTags returns sorted, distinct tags. Their names are case-insensitive, their values optional.
func splitTags(list string) []string {
	tags := []string{}
	for tag := range strings.FieldsFuncSeq(list, func(r rune) bool { return r == ',' || unicode.IsControl(r) }) {
		name, value, _ := strings.Cut(tag, ":")
		tag = strings.ToLower(strings.TrimSpace(name))
		value = strings.TrimSpace(value)
		if value != "" {
			tag += ":" + value
		}
		if tag != "" {
			tags = append(tags, tag)
		}
	}
	slices.Sort(tags)
	return slices.Compact(tags)
}

// properties describes s the same way whether it is wanted or stored.
func (s settings) properties() endpoint.ProviderSpecific {
	properties := endpoint.ProviderSpecific{{Name: propertyProxied, Value: strconv.FormatBool(s.Proxied)}}
	if comment := strings.TrimSpace(s.Comment); comment != "" {
		properties = properties.With(propertyComment, comment)
	}
	if tags := splitTags(strings.Join(s.Tags, ",")); len(tags) > 0 {
		properties = properties.With(propertyTags, strings.Join(tags, ","))
	}
	return properties
}

// sharedProperties describes the entries of a set. If their settings differ, it adds a property that
// no wanted record has, so that the planner rewrites them.
func sharedProperties(entries []entry) endpoint.ProviderSpecific {
	properties := entries[0].properties()
	for _, e := range entries[1:] {
		if !slices.Equal(properties, e.properties()) {
			return properties.With("cloudflare/settings", "mixed")
		}
	}
	return properties
}
