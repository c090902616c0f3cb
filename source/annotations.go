package source

import (
	"errors"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/hostmaster-dns/hostmaster/endpoint"
)

const (
	currentPrefix = "external-dns.kubernetes.io/"
	alphaPrefix   = "external-dns.alpha.kubernetes.io/"

	requestedAtKey = "reconcile.fluxcd.io/requestedAt"
)

// Annotation is one under our prefixes. The zero value is one that is absent.
type Annotation struct {
	// Key is the whole key. Value has no white space around it.
	Key, Value string
}

// Present reports whether the object has the annotation, even if it is empty.
func (a Annotation) Present() bool { return a.Key != "" }

// Field names the annotation for an [Item] or a message.
func (a Annotation) Field() string { return "annotation " + a.Key }

// Items returns the entries of an annotation that is a list.
func (a Annotation) Items() []Item {
	if a.Value == "" {
		return nil
	}
	return listItems(a.Value, a.Field())
}

// Annotations holds an object's annotations by their names without the prefix, such as "target".
type Annotations map[string]Annotation

// readAnnotations picks those under the prefixes. In a clash the later prefix wins.
func readAnnotations(all map[string]string, prefixes []string) Annotations {
	var ours Annotations
	for _, prefix := range prefixes {
		for key, value := range all {
			if name, ok := strings.CutPrefix(key, prefix); ok {
				if ours == nil {
					ours = Annotations{}
				}
				ours[name] = Annotation{Key: key, Value: strings.TrimSpace(value)}
			}
		}
	}
	return ours
}

// properties returns the settings meant for providers, apart from the alias.
func (a Annotations) properties() endpoint.ProviderSpecific {
	var properties endpoint.ProviderSpecific
	for name, found := range a {
		if property := propertyName(name); property != "" {
			properties = append(properties, endpoint.ProviderSpecificProperty{Name: property, Value: found.Value})
		}
	}
	properties.Sort()
	return properties
}

func propertyName(name string) string {
	switch name {
	case endpoint.RecordTypeProperty:
		return name
	case "azure-tags":
		return "azure/tags"
	case "cloudflare-proxied", "cloudflare-custom-hostname", "cloudflare-region-key",
		"cloudflare-record-comment", "cloudflare-tags":
		return currentPrefix + name // plugins know these by a whole annotation key
	}
	switch provider, setting, _ := strings.Cut(name, "-"); provider {
	case "aws", "coredns", "scw", "webhook":
		if setting != "" {
			return provider + "/" + setting
		}
	}
	return ""
}

// parseTTL reads a number of seconds or a duration.
func parseTTL(text string) (endpoint.TTL, error) {
	seconds, err := strconv.ParseInt(text, 10, 64)
	if err != nil {
		duration, err := time.ParseDuration(text)
		if err != nil {
			return 0, errors.New("write seconds or a duration, such as 300 or 5m")
		}
		seconds = int64(duration / time.Second)
	}
	if seconds < 1 || seconds > math.MaxInt32 {
		return 0, errors.New("it must be from 1 to 2147483647 seconds")
	}
	return endpoint.TTL(seconds), nil
}
