package mirror

import (
	"cmp"
	"encoding/binary"
	"slices"
	"strings"

	"github.com/hostmaster-dns/hostmaster/endpoint"
)

// packed is the record sets of one name, in one string. That takes less than half the memory of
// Records, leaves the garbage collector nothing to trace, and makes the comparison of two listings
// one of strings. It is empty for a name without sets.
type packed string

// codec turns names and record sets into their packed form and back.
type codec struct {
	// apex is left out of the names in the zone.
	apex string
	// commonPrefix is left out of the values that start with it.
	commonPrefix string
}

// outsideMark ends a packed name that does not end with the apex. The others are empty or end with a dot.
const outsideMark = "!"

func (c codec) packName(name string) string {
	switch {
	case c.apex == "":
		return name
	case endpoint.InDomain(name, c.apex):
		return strings.TrimSuffix(name, c.apex)
	}
	return name + outsideMark
}

func (c codec) unpackName(short string) string {
	if name, outside := strings.CutSuffix(short, outsideMark); outside && c.apex != "" {
		return name
	}
	return short + c.apex
}

func (c codec) pack(sets []endpoint.Record) packed {
	return packed(c.appendPacked(make([]byte, 0, 256), sets))
}

// appendPacked sorts the sets, so that equal sets give equal strings.
func (c codec) appendPacked(out []byte, sets []endpoint.Record) []byte {
	slices.SortFunc(sets, func(a, b endpoint.Record) int {
		return cmp.Or(cmp.Compare(a.Type, b.Type), cmp.Compare(a.SetIdentifier, b.SetIdentifier))
	})
	for _, set := range sets {
		if set.Type == endpoint.RecordTypeSOA {
			set = endpoint.Record{Type: set.Type} // Its serial would make every listing differ.
		}
		out = appendText(out, set.Type)
		out = appendText(out, set.SetIdentifier)
		out = appendText(out, set.Token)
		out = appendNumber(out, int(set.TTL))
		out = appendNumber(out, len(set.Values))
		for _, value := range set.Values {
			rest := strings.TrimPrefix(value, c.commonPrefix)
			out = appendNumber(out, len(value)-len(rest))
			out = appendText(out, rest)
		}
		out = appendNumber(out, len(set.Properties))
		for _, property := range set.Properties {
			out = appendText(out, property.Name)
			out = appendText(out, property.Value)
		}
	}
	return out
}

func (c codec) unpack(name string, p packed) []endpoint.Record {
	if p == "" {
		return nil
	}
	var sets []endpoint.Record
	in := decoder{rest: string(p)}
	for in.rest != "" {
		set := endpoint.Record{Name: name}
		set.Type = in.text()
		set.SetIdentifier = in.text()
		set.Token = in.text()
		set.TTL = endpoint.TTL(in.number())
		set.Values = make([]string, in.number())
		for i := range set.Values {
			prefix := c.commonPrefix[:in.number()]
			set.Values[i] = prefix + in.text()
		}
		for range in.number() {
			var property endpoint.ProviderSpecificProperty
			property.Name = in.text()
			property.Value = in.text()
			set.Properties = append(set.Properties, property)
		}
		sets = append(sets, set)
	}
	return sets
}

func appendNumber(out []byte, n int) []byte { return binary.AppendUvarint(out, uint64(max(n, 0))) }

func appendText(out []byte, text string) []byte {
	out = appendNumber(out, len(text))
	return append(out, text...)
}

// decoder reads what appendNumber and appendText wrote.
type decoder struct{ rest string }

func (d *decoder) number() int {
	if first := d.rest[0]; first < 0x80 { // Nearly all numbers take one byte.
		d.rest = d.rest[1:]
		return int(first)
	}
	start := d.rest[:min(len(d.rest), binary.MaxVarintLen64)]
	n, size := binary.Uvarint([]byte(start))
	d.rest = d.rest[size:]
	return int(n)
}

func (d *decoder) text() string {
	length := d.number()
	text := d.rest[:length]
	d.rest = d.rest[length:]
	return text
}
