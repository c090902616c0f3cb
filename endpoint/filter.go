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
	if inAny(name, f.exclude) || f.regexExclude != nil && f.regexExclude.MatchString(name) {
		return false
	}
	if f.regexInclude != nil {
		return f.regexInclude.MatchString(name)
	}
	return len(f.include) == 0 || inAny(name, f.include)
}

// MatchZone reports whether the zone at apex may hold a name that f admits. A filter can be
// narrower than its zone, and a pattern says nothing certain about the names below an apex.
func (f DomainFilter) MatchZone(apex string) bool {
	if inAny(apex, f.exclude) {
		return false
	}
	if len(f.include) == 0 || inAny(apex, f.include) {
		return true
	}
	return slices.ContainsFunc(f.include, func(domain string) bool { return InDomain(domain, apex) })
}

// Domains returns the included domains, without leading dots.
func (f DomainFilter) Domains() []string {
	domains := make([]string, len(f.include))
	for i, domain := range f.include {
		domains[i] = strings.TrimPrefix(domain, ".")
	}
	return domains
}

// inAny reports whether name is in one of the sorted domains. There may be thousands, so it looks
// up each ending of name instead of trying each domain: a.b.c, .b.c, b.c, .c and c.
func inAny(name string, domains []string) bool {
	if len(domains) == 0 {
		return false
	}
	for ending := name; ; {
		if _, found := slices.BinarySearch(domains, ending); found {
			return true
		}
		switch dot := strings.IndexByte(ending, '.'); {
		case dot < 0:
			return false
		case dot == 0:
			ending = ending[1:]
		default:
			ending = ending[dot:]
		}
	}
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
func (f *DomainFilter) UnmarshalJSON(data []byte) error {
	var in filterJSON
	err := json.Unmarshal(data, &in)
	if err != nil {
		return err
	}
	hasDomains := len(in.Include) > 0 || len(in.Exclude) > 0
	hasPatterns := in.RegexInclude != "" || in.RegexExclude != ""
	switch {
	case hasDomains && hasPatterns:
		err = errors.New("a domain filter has either domains or patterns, not both")
	case hasPatterns:
		*f, err = NewRegexDomainFilter(in.RegexInclude, in.RegexExclude)
	default:
		*f, err = NewDomainFilter(in.Include, in.Exclude)
	}
	return err
}
