// Package spiffe gives a process its X.509-SVID, the TLS configurations that use it, and the
// JWT-SVIDs of Kubernetes objects from a SPIFFE Broker.
package spiffe

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spiffe/go-spiffe/v2/spiffeid"

	"github.com/hostmaster-dns/hostmaster/endpoint"
)

const (
	// selfDomain stands for the trust domain of the process's own SVID.
	selfDomain = "self"

	maxIDLength     = 2048
	maxDomainLength = 255
)

// Matcher is a set of SPIFFE IDs. The zero value admits none.
type Matcher struct{ patterns []pattern }

type pattern struct {
	// id has no path if the whole trust domain is meant.
	id spiffeid.ID
	// below admits the paths below that of id, and not id itself.
	below bool
}

// ParseMatcher reads the values of a flag, each of which may be a list. The forms are
// spiffe://DOMAIN/PATH for that ID, spiffe://DOMAIN/PATH/ for the IDs below it, and spiffe://DOMAIN
// for the whole trust domain. The domain "self" is the process's own.
func ParseMatcher(flag string, values []string) (Matcher, error) {
	var m Matcher
	for _, value := range values {
		items := endpoint.SplitList(value)
		if len(items) == 0 {
			// If this counted as no flag, an unset shell variable would silently turn TLS off.
			return Matcher{}, fmt.Errorf("%s is empty: give a SPIFFE ID, or leave the flag out", flag)
		}
		for _, item := range items {
			p, err := parsePattern(item)
			if err != nil {
				return Matcher{}, fmt.Errorf("%s: %.200q is not a SPIFFE ID such as spiffe://example.org/app or spiffe://self: %w", flag, item, err)
			}
			m.patterns = append(m.patterns, p)
		}
	}
	return m, nil
}

func parsePattern(text string) (p pattern, err error) {
	text, p.below = strings.CutSuffix(text, "/")
	if p.id, err = spiffeid.FromString(text); err != nil {
		return p, err
	}
	if len(text) > maxIDLength || len(p.id.TrustDomain().Name()) > maxDomainLength {
		return p, errors.New("it is too long")
	}
	return p, nil
}

// Empty reports whether no ID was given.
func (m Matcher) Empty() bool { return len(m.patterns) == 0 }

// admits reports whether id is in m, for a process of the trust domain self.
func (m Matcher) admits(id spiffeid.ID, self spiffeid.TrustDomain) bool {
	return slices.ContainsFunc(m.patterns, func(p pattern) bool {
		domain, path := p.id.TrustDomain(), p.id.Path()
		if domain.Name() == selfDomain {
			domain = self
		}
		switch {
		case id.IsZero() || !id.MemberOf(domain):
			return false
		case p.below:
			return strings.HasPrefix(id.Path(), path+"/")
		}
		return path == "" || id.Path() == path
	})
}
