package webhook

import (
	"hash/maphash"
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"github.com/hostmaster-dns/hostmaster/endpoint"
)

// listing holds a plugin's reply until its end. Some plugins list each value of a set as an endpoint
// of its own, in any order, so no set is known to be complete before that.
type listing struct {
	// names says which types each name came with. Its keys are hashes, to save memory. Two names with
	// one hash only cause checks that were not needed.
	names map[uint64]typesAtName
	seed  maphash.Seed
	// packed are the endpoints that fit into one string each, which takes half the memory. unpacked are the others.
	packed   []string
	unpacked []*endpoint.Endpoint
}

// typesAtName has a bit for each record type that a name was listed with, and for each that it was
// listed with more than once.
type typesAtName struct{ listed, repeated uint16 }

// typeBit returns the bit of a record type. The types that Hostmaster cannot publish share one.
func typeBit(recordType string) uint16 {
	return 1 << (1 + slices.Index(endpoint.RecordTypes(), recordType))
}

// newListing returns an empty listing, with room for the given number of endpoints.
func newListing(size int) *listing {
	return &listing{names: make(map[uint64]typesAtName, size), seed: maphash.MakeSeed(), packed: make([]string, 0, size)}
}

func (l *listing) size() int { return len(l.packed) + len(l.unpacked) }

func (l *listing) add(e *endpoint.Endpoint) {
	key := keyOf(e)
	hash, bit := maphash.String(l.seed, key.Name), typeBit(key.Type)
	types := l.names[hash]
	types.repeated |= types.listed & bit
	types.listed |= bit
	l.names[hash] = types

	if text, ok := pack(e); ok {
		l.packed = append(l.packed, text)
	} else {
		l.unpacked = append(l.unpacked, new(*e))
	}
}

// drain calls visit once for each set. hasSibling says whether another set may share its name.
// The pieces are the endpoints that the set was listed as, and visit must not keep them.
func (l *listing) drain(visit func(pieces []*endpoint.Endpoint, hasSibling bool)) {
	only := make([]*endpoint.Endpoint, 1)
	var scattered []*endpoint.Endpoint
	deliver := func(e *endpoint.Endpoint) {
		key := keyOf(e)
		types := l.typesAt(key.Name)
		if types.repeated&typeBit(key.Type) == 0 {
			only[0] = e
			visit(only, types.hasSibling(key))
			return
		}
		piece := *e
		piece.Targets = slices.Clone(e.Targets)
		scattered = append(scattered, &piece)
	}
	var reader unpacker
	for i, text := range l.packed {
		l.packed[i] = ""
		deliver(reader.unpack(text))
	}
	for _, e := range l.unpacked {
		deliver(e)
	}
	for key, pieces := range byKey(scattered) {
		visit(pieces, l.typesAt(key.Name).hasSibling(key))
	}
}

func (l *listing) typesAt(name string) typesAtName { return l.names[maphash.String(l.seed, name)] }

func (t typesAtName) hasSibling(key endpoint.Key) bool {
	return bits.OnesCount16(t.listed) > 1 || key.SetIdentifier != ""
}

// separator stands between the fields of a packed endpoint.
const separator = "\x00"

// pack returns an endpoint as one string. It reports false for one with labels or properties.
func pack(e *endpoint.Endpoint) (text string, ok bool) {
	if len(e.Labels)+len(e.ProviderSpecific) > 0 {
		return "", false
	}
	fields := make([]string, 0, 8)
	fields = append(fields, e.DNSName, e.RecordType, e.SetIdentifier, strconv.FormatInt(int64(e.RecordTTL), 10))
	fields = append(fields, e.Targets...)
	text = strings.Join(fields, separator)
	return text, strings.Count(text, separator) == len(fields)-1
}

// unpacker reads what pack wrote. Each result uses the memory of the one before.
type unpacker struct {
	fields []string
	result endpoint.Endpoint
}

func (u *unpacker) unpack(text string) *endpoint.Endpoint {
	u.fields = slices.AppendSeq(u.fields[:0], strings.SplitSeq(text, separator))
	ttl, _ := strconv.ParseInt(u.fields[3], 10, 64) // pack wrote a number.
	u.result = endpoint.Endpoint{
		DNSName: u.fields[0], RecordType: u.fields[1], SetIdentifier: u.fields[2], RecordTTL: endpoint.TTL(ttl), Targets: u.fields[4:],
	}
	return &u.result
}
