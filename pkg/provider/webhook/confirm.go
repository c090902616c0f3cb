package webhook

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/provider"
)

// nameKind stands for the names below one domain that a plugin is likely to treat alike. Some plugins
// skip names with an asterisk or an underscore, or do not list them, so those are kinds of their own.
type nameKind struct {
	domain               string
	asterisk, underscore bool
}

func kindOf(name string) nameKind {
	_, domain, _ := strings.Cut(name, ".")
	return nameKind{domain: domain, asterisk: strings.Contains(name, "*"), underscore: strings.Contains(name, "_")}
}

// omission is a set that the plugin accepted and then did not list.
type omission struct {
	err error
	at  time.Time
}

// recent reports whether it is too soon to send the set again. It is false for the zero value.
func (o omission) recent() bool { return o.err != nil && time.Since(o.at) < retryRefusedAfter }

// confirm checks that new ownership records were stored. A plugin silently skips a name outside its
// zones, as the usual ownership name of an apex is, and the record that follows would have no
// owner. Once a kind of name is known to be served, it needs no check.
func (z *zone) confirm(ctx context.Context, names []string) error {
	missing := map[string]bool{}
	for _, name := range names {
		if !z.serves(name) {
			missing[name] = true
		}
	}
	if len(missing) == 0 {
		return nil
	}
	listsTXT := false
	err := z.eachListed(ctx, func(e *endpoint.Endpoint) {
		key := keyOf(e)
		if key.Type != endpoint.RecordTypeTXT {
			return
		}
		listsTXT = true
		if missing[key.Name] {
			delete(missing, key.Name)
			z.served[kindOf(key.Name)] = true
		}
	})
	if err != nil {
		return unclassed(err)
	}
	if len(missing) == 0 {
		return nil
	}

	// Each is remembered, so that the search for the culprits of this batch costs the plugin nothing.
	maps.DeleteFunc(z.skipped, func(_ string, old omission) bool { return !old.recent() })
	for name := range missing {
		text := fmt.Sprintf("the plugin accepted the TXT record %s and does not list it", name)
		if !listsTXT {
			text += "; it lists no TXT record at all, and if it cannot store any, it needs --registry=noop"
		}
		z.skipped[name] = omission{err: errors.New(text), at: time.Now()}
	}
	return provider.Rejected(z.skipped[slices.Min(slices.Collect(maps.Keys(missing)))].err)
}

// serves reports whether the plugin has stored a name of the same kind, in the same domain or one above it.
func (z *zone) serves(name string) bool {
	for kind := kindOf(name); kind.domain != ""; {
		if z.served[kind] {
			return true
		}
		_, kind.domain, _ = strings.Cut(kind.domain, ".")
	}
	return false
}

func nameAndType(key endpoint.Key) endpoint.Key { return endpoint.Key{Name: key.Name, Type: key.Type} }

// confirmTypes checks that the first sets of a type were stored. The protocol cannot say which types
// a plugin has, and a set that it does not list would be created again on every pass.
func (z *zone) confirmTypes(ctx context.Context, created []*endpoint.Endpoint) error {
	missing := map[endpoint.Key]bool{}
	for _, e := range created {
		key := nameAndType(keyOf(e))
		if !isCommonType(key.Type) && !z.listedTypes[key.Type] {
			missing[key] = true
		}
	}
	if len(missing) == 0 {
		return nil
	}
	err := z.eachListed(ctx, func(e *endpoint.Endpoint) {
		if key := nameAndType(keyOf(e)); missing[key] {
			delete(missing, key)
			z.listedTypes[key.Type] = true
		}
	})
	if err != nil {
		return unclassed(err)
	}
	if len(missing) == 0 {
		return nil
	}
	maps.DeleteFunc(z.unlisted, func(_ endpoint.Key, old omission) bool { return !old.recent() })
	for key := range missing {
		err = fmt.Errorf("the plugin accepted the %s record %s and does not list it; see whether it supports that type", key.Type, key.Name)
		z.unlisted[key] = omission{err: err, at: time.Now()}
	}
	return provider.Rejected(err)
}

// isCommonType reports whether a type is one that plugins have as a rule: an address, a CNAME or TXT.
func isCommonType(recordType string) bool {
	return endpoint.FamilyOf(recordType) == endpoint.FamilyAddresses || recordType == endpoint.RecordTypeTXT
}
