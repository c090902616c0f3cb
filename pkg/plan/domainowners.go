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

// closest returns the domain of the rule that counts for name, and that rule's namespaces. There
// are none if no rule covers name.
func (o DomainOwners) closest(name string) (domain string, namespaces []string) {
	for domain := name; domain != "" && len(o.namespaces) > 0; domain = parentOf(domain) {
		if namespaces, ok := o.namespaces[domain]; ok {
			return domain, namespaces
		}
	}
	return "", nil
}

// enclosesOthers reports whether a domain below name is kept for namespaces other than this one.
func (o DomainOwners) enclosesOthers(name, namespace string) bool {
	for domain, namespaces := range o.namespaces {
		if endpoint.InDomain(domain, name) && !slices.Contains(namespaces, namespace) {
			return true
		}
	}
	return false
}

// The kinds that may claim names which control other names.
const (
	kindDNSEndpoint = "crd"
	kindService     = "service"
)

// nameAccess says who may claim one name.
type nameAccess struct {
	// domain and namespaces are the closest of the [DomainOwners], if there is one.
	domain     string
	namespaces []string
	// controlsOthers is set if a label starts with an underscore, as in _acme-challenge and _dmarc.
	controlsOthers bool
}

func (v *zoneView) accessTo(name string) nameAccess {
	access := nameAccess{controlsOthers: strings.HasPrefix(name, "_") || strings.Contains(name, "._")}
	access.domain, access.namespaces = v.planner.DomainOwners.closest(name)
	return access
}

// refusal returns why c may not claim the name, or nil if it may.
func (a *nameAccess) refusal(c *Claimant) *Problem {
	if a.namespaces != nil {
		if slices.Contains(a.namespaces, c.Namespace()) {
			return nil
		}
		// An object without a namespace, such as a Node, belongs to the cluster and not to a tenant.
		if c.Namespace() != "" {
			problem := problemf(ReasonNotPermitted, "the names in %s are kept for other namespaces; "+
				"use another name, or have this namespace added to --domain-owner", a.domain)
			problem.Detail = "the domain's namespaces are " + strings.Join(a.namespaces, ", ")
			return &problem
		}
	}
	if !a.controlsOthers || c.Kind() == kindDNSEndpoint || c.Kind() == kindService && c.Family == endpoint.RecordTypeSRV {
		return nil
	}
	return new(problemf(ReasonNotPermitted, "a name with a label that starts with _ controls other names; "+
		"publish it with a DNSEndpoint, or from a namespace that --domain-owner names for its domain"))
}
