package pihole

import (
	"fmt"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"github.com/hostmaster-dns/hostmaster/endpoint"
)

// list names one of the two settings below "dns" that hold local records.
type list string

const (
	// hosts has entries of the form "ADDRESS NAME [NAME...] [# comment]".
	hosts list = "hosts"
	// cnames has entries of the form "NAME[,NAME...],TARGET[,TTL]".
	cnames list = "cnameRecords"
)

func listOf(recordType string) list {
	if recordType == endpoint.RecordTypeCNAME {
		return cnames
	}
	return hosts
}

// entry is one element of a list. One that cannot be understood has no names, and is never edited.
type entry struct {
	// text is exactly what Pi-hole stores.
	text string
	// names are spelled as in text. before and after are what stands around them.
	names                    []string
	before, separator, after string

	recordType, value string
	ttl               endpoint.TTL
}

func (l list) parse(text string) entry {
	if l == cnames {
		return parseCNAME(text)
	}
	return parseHost(text)
}

func parseHost(text string) entry {
	line, comment, hasComment := strings.Cut(text, "#")
	fields := strings.Fields(line)
	if len(fields) < 2 {
		return entry{text: text}
	}
	address, err := netip.ParseAddr(fields[0])
	if err != nil {
		return entry{text: text}
	}
	e := entry{text: text, names: fields[1:], before: fields[0] + " ", separator: " ", recordType: endpoint.RecordTypeAAAA, value: address.String()}
	if address.Is4() {
		e.recordType = endpoint.RecordTypeA
	}
	if hasComment {
		e.after = " #" + comment
	}
	return e
}

func parseCNAME(text string) entry {
	fields := strings.Split(text, ",")
	for i, field := range fields {
		fields[i] = strings.TrimSpace(field)
	}
	e := entry{text: text, separator: ",", recordType: endpoint.RecordTypeCNAME}
	target := len(fields) - 1
	if ttl, err := strconv.ParseUint(fields[target], 10, 32); err == nil && target >= 2 {
		e.ttl = endpoint.TTL(ttl)
		target--
	}
	e.names = fields[:target]
	e.value = endpoint.FoldName(fields[target])
	e.after = "," + strings.Join(fields[target:], ",")
	return e
}

// newEntry returns the entry for one value of a set. It has one name, as ExternalDNS writes it.
func newEntry(set *endpoint.Record, value string) (entry, error) {
	text := value + " " + set.Name
	if set.Type == endpoint.RecordTypeCNAME {
		text = set.Name + "," + value
		if set.TTL > 0 {
			text += fmt.Sprintf(",%d", set.TTL)
		}
	}
	e := listOf(set.Type).parse(text)
	if len(e.names) != 1 || !e.holds(set.Key()) || e.value != value || isWildcard(set.Name) || strings.ContainsAny(text, "/\r\n") {
		return entry{}, fmt.Errorf("a Pi-hole cannot store the %s record %q with the value %q", set.Type, set.Name, value)
	}
	return e, nil
}

func (e entry) holds(key endpoint.Key) bool {
	return e.recordType == key.Type && slices.ContainsFunc(e.names, func(name string) bool { return endpoint.FoldName(name) == key.Name })
}

// without returns the entry with one name taken out, and its other names and comment kept.
func (e entry) without(name string) entry {
	e.names = slices.DeleteFunc(slices.Clone(e.names), func(other string) bool { return endpoint.FoldName(other) == name })
	e.text = e.before + strings.Join(e.names, e.separator) + e.after
	return e
}

// edited returns entries in which the set at key is as wanted, or absent if that is nil. Entries
// that are right already stay as they are.
func edited(entries []entry, key endpoint.Key, wanted []entry) []entry {
	var result []entry
	missing := slices.Clone(wanted)
	for _, e := range entries {
		same := func(other entry) bool { return other.value == e.value && other.ttl == e.ttl }
		switch {
		case !e.holds(key):
			result = append(result, e)
		case slices.ContainsFunc(wanted, same):
			result = append(result, e)
			missing = slices.DeleteFunc(missing, same)
		default:
			if rest := e.without(key.Name); len(rest.names) > 0 {
				result = append(result, rest)
			}
		}
	}
	return append(result, missing...)
}

// subtract returns the entries of a that b lacks.
func subtract(a, b []entry) []entry {
	inB := map[string]bool{}
	for _, e := range b {
		inB[e.text] = true
	}
	return slices.DeleteFunc(slices.Clone(a), func(e entry) bool { return inB[e.text] })
}

func isWildcard(name string) bool { return strings.HasPrefix(name, "*") }
