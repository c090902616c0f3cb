package endpoint

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// DomainFilter bounds the names that may be touched. The zero value admits every name. Its JSON is
// that of ExternalDNS's webhook protocol.
type DomainFilter struct {
	include, exclude           []string // sorted
	regexInclude, regexExclude *regexp.Regexp
}

// NewDomainFilter admits names in the included domains, or any name if there are none, unless they
// are in an excluded one. A domain with a leading dot stands for its subdomains alone. Each item
// may itself be a list.
func NewDomainFilter(include, exclude []string) (DomainFilter, error) {
	in, errIn := parseDomains(include)
	out, errOut := parseDomains(exclude)
	return DomainFilter{include: in, exclude: out}, errors.Join(errIn, errOut)
}

// NewRegexDomainFilter admits names that match include and do not match exclude. Either may be empty.
func NewRegexDomainFilter(include, exclude string) (DomainFilter, error) {
	in, errIn := compileUnlessEmpty(include)
	out, errOut := compileUnlessEmpty(exclude)
	return DomainFilter{regexInclude: in, regexExclude: out}, errors.Join(errIn, errOut)
}

func compileUnlessEmpty(pattern string) (re *regexp.Regexp, err error) {
	if pattern != "" {
		re, err = regexp.Compile(pattern)
	}
	return re, err
}

func parseDomains(lists []string) ([]string, error) {
	var domains []string
	for _, text := range SplitList(lists...) {
		bare, below := strings.CutPrefix(text, ".")
		if bare == "" {
			continue // the root bounds nothing
		}
		domain, err := ParseName(bare)
		if err != nil {
			return nil, fmt.Errorf("%q is not a domain: %w", text, err)
		}
		if parent, wildcard := strings.CutPrefix(domain, "*."); wildcard {
			return nil, fmt.Errorf("%q is not a domain: write .%s for the names below %[2]s", text, parent)
		}
		if below {
			domain = "." + domain
		}
		domains = append(domains, domain)
	}
	slices.Sort(domains)
	return domains, nil
}

// Match reports whether f admits a canonical name.
func (f DomainFilter) Match(name string) bool {
	return (len(f.include) == 0 || inAny(name, f.include)) && !inAny(name, f.exclude) &&
		(f.regexInclude == nil || f.regexInclude.MatchString(name)) &&
		(f.regexExclude == nil || !f.regexExclude.MatchString(name))
}

// MatchZone reports whether the zone at apex may hold a name that f admits. A filter can be
// narrower than its zone, and a pattern says nothing certain about the names below an apex.
func (f DomainFilter) MatchZone(apex string) bool {
	return !inAny(apex, f.exclude) && (len(f.include) == 0 || inAny(apex, f.include) ||
		slices.ContainsFunc(f.include, func(domain string) bool { return InDomain(domain, apex) }))
}

// Domains returns the included domains, without leading dots.
func (f DomainFilter) Domains() []string {
	domains := make([]string, len(f.include))
	for i, domain := range f.include {
		domains[i] = strings.TrimPrefix(domain, ".")
	}
	return domains
}

// inAny looks up each ending of name, with and without its dot, since there may be thousands of domains.
func inAny(name string, domains []string) bool {
	for len(domains) > 0 {
		if _, found := slices.BinarySearch(domains, name); found {
			return true
		}
		dot := strings.IndexByte(name, '.')
		if dot < 0 {
			break
		}
		name = name[max(dot, 1):]
	}
	return false
}

type filterJSON struct {
	Include      []string `json:"include,omitempty"`
	Exclude      []string `json:"exclude,omitempty"`
	RegexInclude string   `json:"regexInclude,omitempty"`
	RegexExclude string   `json:"regexExclude,omitempty"`
}

// MarshalJSON implements [json.Marshaler].
func (f DomainFilter) MarshalJSON() ([]byte, error) {
	out := filterJSON{Include: f.include, Exclude: f.exclude}
	if f.regexInclude != nil {
		out.RegexInclude = f.regexInclude.String()
	}
	if f.regexExclude != nil {
		out.RegexExclude = f.regexExclude.String()
	}
	return json.Marshal(out)
}

// UnmarshalJSON implements [json.Unmarshaler].
func (f *DomainFilter) UnmarshalJSON(data []byte) (err error) {
	var in filterJSON
	switch err = json.Unmarshal(data, &in); {
	case err != nil:
	case in.RegexInclude == "" && in.RegexExclude == "":
		*f, err = NewDomainFilter(in.Include, in.Exclude)
	case len(in.Include)+len(in.Exclude) == 0:
		*f, err = NewRegexDomainFilter(in.RegexInclude, in.RegexExclude)
	default:
		err = errors.New("a domain filter has either domains or patterns, not both")
	}
	return err
}
