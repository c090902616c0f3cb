// Package registry reads and writes ownership records: the TXT records that say which controller,
// on behalf of which object, keeps a name. It is a pure codec, and its formats are ExternalDNS's
// with one addition, the fallback name.
package registry

import (
	"cmp"
	"strings"

	"github.com/hostmaster-dns/hostmaster/internal/option"
)

// DefaultOwner is the owner ID of every controller that was given none.
const DefaultOwner = "default"

// Config says how ownership records are named and written.
type Config struct {
	// OwnerID tells this controller's records from others'. Empty means [DefaultOwner], and that
	// other controllers may be using the same ID.
	OwnerID string
	// Prefix and Suffix surround the first label of an ownership name. At most one may be set. In
	// either, %{record_type} stands for the record type, which otherwise leads the label.
	Prefix, Suffix string
	// WildcardReplacement stands in for the label "*" in ownership names.
	WildcardReplacement string
	// AESKey is 32 bytes, or their base64. With it encrypted records are read, and with Encrypt
	// they are written too.
	AESKey  string
	Encrypt bool
}

// Registry is the codec for one [Config]. It is safe for concurrent use.
type Registry struct {
	owner    string
	shared   bool
	forms    []form
	wildcard string
	sealer   *sealer
	encrypt  bool
}

// New checks config and returns its codec.
func New(config Config) (*Registry, error) {
	r := &Registry{
		owner:    cmp.Or(config.OwnerID, DefaultOwner),
		shared:   config.OwnerID == "",
		wildcard: strings.ToLower(config.WildcardReplacement),
		encrypt:  config.Encrypt,
	}
	if strings.ContainsFunc(r.owner, func(c rune) bool { return c < ' ' || strings.ContainsRune(`,"\`, c) }) {
		return nil, option.Errorf("%s: %q has a comma, a quote, a backslash or a control character", option.Field("OwnerID"), r.owner)
	}
	if config.Prefix != "" && config.Suffix != "" {
		return nil, option.Errorf("give %s or %s, not both", option.Field("Prefix"), option.Field("Suffix"))
	}
	r.forms = newForms(strings.ToLower(config.Prefix), strings.ToLower(config.Suffix))
	if err := r.checkAffixes(config); err != nil {
		return nil, err
	}
	if config.Encrypt && config.AESKey == "" {
		return nil, option.Errorf("%s needs an AES key in %s", option.Field("Encrypt"), option.Field("AESKey"))
	}
	if config.AESKey != "" {
		sealer, err := newSealer(config.AESKey)
		if err != nil {
			return nil, option.Errorf("%s: %w", option.Field("AESKey"), err)
		}
		r.sealer = sealer
	}
	return r, nil
}

// Owner returns the owner ID.
func (r *Registry) Owner() string { return r.owner }

// Shared reports whether no owner ID was given, so that records with ours may be someone else's.
func (r *Registry) Shared() bool { return r.shared }
