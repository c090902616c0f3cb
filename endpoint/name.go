package endpoint

import (
	"errors"
	"fmt"
	"net/netip"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/idna"
)

// The limits of DNS on a name without its final dot, and on one label, in bytes.
const (
	MaxNameLength  = 253
	MaxLabelLength = 63
)

// ParseName returns the canonical form of a host name: lower case, A-labels, no final dot. It
// admits underscores and a leading "*" label. The error gives the cause and leaves out the name.
func ParseName(text string) (string, error) {
	// Converting an international name is slow, so text that cannot become short enough is refused first.
	if len(text) > utf8.UTFMax*MaxNameLength {
		return "", errTooLong()
	}
	name := strings.TrimSpace(text)
	if strings.ContainsFunc(name, func(r rune) bool { return r >= utf8.RuneSelf }) {
		profile := idna.New(idna.MapForLookup(), idna.StrictDomainName(false), idna.CheckHyphens(false), idna.BidiRule())
		ascii, err := profile.ToASCII(name)
		if err != nil {
			return "", errors.New("it is not a valid international name")
		}
		name = ascii
	}
	name = FoldName(name)
	if len(name) > MaxNameLength {
		return "", errTooLong()
	}
	last := ""
	for label := range strings.SplitSeq(strings.TrimPrefix(name, "*."), ".") {
		if err := checkLabel(label); err != nil {
			return "", err
		}
		last = label
	}
	if isNumeric(last) {
		return "", errors.New("its last label is a number")
	}
	return name, nil
}

// isNumeric reports whether text has only digits and dots.
func isNumeric(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return (r < '0' || r > '9') && r != '.' })
}

func errTooLong() error { return fmt.Errorf("it is longer than %d characters", MaxNameLength) }

func checkLabel(label string) error {
	switch {
	case label == "":
		return errors.New("it has an empty label")
	case len(label) > MaxLabelLength:
		return fmt.Errorf("it has a label longer than %d characters", MaxLabelLength)
	case label[0] == '-' || label[len(label)-1] == '-':
		return errors.New("it has a label that starts or ends with a hyphen")
	}
	for _, c := range []byte(label) {
		if (c < 'a' || c > 'z') && (c < '0' || c > '9') && c != '-' && c != '_' {
			return fmt.Errorf("it contains %q", c)
		}
	}
	return nil
}

// FoldName puts a name that was read from a zone in lower case and drops its final dot. Unlike
// [ParseName] it refuses nothing, because a zone may hold names that no host could have.
func FoldName(name string) string { return strings.ToLower(strings.TrimSuffix(name, ".")) }

// InDomain reports whether name is domain or lies below it. The empty domain holds every name.
func InDomain(name, domain string) bool {
	rest, ok := strings.CutSuffix(name, domain)
	return ok && (rest == "" || domain == "" || strings.HasSuffix(rest, "."))
}

// ParseTarget returns the canonical form of an address or a host name. The error gives the cause
// and leaves out the target.
func ParseTarget(text string) (string, error) {
	addr, err := netip.ParseAddr(strings.TrimSuffix(strings.TrimSpace(text), "."))
	if err == nil && addr.Zone() == "" {
		return addr.Unmap().String(), nil
	}
	name, err := ParseName(text)
	if err != nil {
		return "", fmt.Errorf("it is neither an IP address nor a host name: %w", err)
	}
	return name, nil
}

// TargetType returns the record type that a canonical target needs: A, AAAA or CNAME.
func TargetType(target string) string {
	switch {
	case strings.Contains(target, ":"):
		return RecordTypeAAAA
	case isNumeric(target):
		return RecordTypeA
	}
	return RecordTypeCNAME
}

// Records sorts canonical targets into at most three sets at name: A, AAAA and CNAME, in that order.
func (t Targets) Records(name string) []Record {
	var out []Record
	for _, recordType := range [...]string{RecordTypeA, RecordTypeAAAA, RecordTypeCNAME} {
		var values []string
		for _, target := range t {
			if TargetType(target) == recordType {
				values = append(values, target)
			}
		}
		if values != nil {
			out = append(out, Record{Name: name, Type: recordType, Values: values})
		}
	}
	return out
}

// SplitList returns the items of lists as people type them: split on commas and white space, and none empty.
func SplitList(lists ...string) []string {
	return strings.FieldsFunc(strings.Join(lists, ","), func(r rune) bool { return r == ',' || unicode.IsSpace(r) })
}
