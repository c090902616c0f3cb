package plan

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hostmaster-dns/hostmaster/endpoint"
)

// DomainOwners says which namespaces may claim the names at or below a domain. The rule for the
// closest domain counts, and domains without a rule are open. The zero value has no rules.
type DomainOwners struct {
	namespaces map[string][]string // by canonical domain
}

// ParseDomainOwners reads rules of the form DOMAIN=NAMESPACE[,NAMESPACE]. Several rules for one
// domain add up. The error quotes the rule that is wrong.
func ParseDomainOwners(rules ...string) (DomainOwners, error) {
	var owners DomainOwners
	for _, rule := range rules {
		domain, namespaces, err := parseDomainOwner(rule)
		if err != nil {
			return DomainOwners{}, fmt.Errorf("%q is not of the form DOMAIN=NAMESPACE[,NAMESPACE]: %w", rule, err)
		}
		if owners.namespaces == nil {
			owners.namespaces = map[string][]string{}
		}
		owners.namespaces[domain] = append(owners.namespaces[domain], namespaces...)
	}
	return owners, nil
}

func parseDomainOwner(rule string) (domain string, namespaces []string, err error) {
	text, list, _ := strings.Cut(rule, "=")
	text = strings.TrimSpace(text)
	if strings.HasPrefix(text, "*.") || strings.HasPrefix(text, ".") {
		return "", nil, fmt.Errorf("a rule covers a domain and all below it, so write %s", strings.TrimLeft(text, "*."))
	}
	domain, err = endpoint.ParseName(text)
	if err != nil {
		return "", nil, fmt.Errorf("the domain is no DNS name: %w", err)
	}
	namespaces = endpoint.SplitList(strings.ToLower(list))
	if len(namespaces) == 0 {
		return "", nil, errors.New("it names no namespace")
	}
	if i := slices.IndexFunc(namespaces, notNamespace); i >= 0 {
		return "", nil, fmt.Errorf("%q cannot be the name of a namespace", namespaces[i])
	}
	return domain, namespaces, nil
}

func notNamespace(text string) bool {
	return strings.Trim(text, "abcdefghijklmnopqrstuvwxyz0123456789-") != ""
}
