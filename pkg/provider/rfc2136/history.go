package rfc2136

import (
	"fmt"
	"hash/fnv"
	"slices"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/provider"
)

// A zone that is restored from a backup counts the same serial numbers a second time. So a serial
// alone does not say that the server's history is the one that was read.

// cursor is a version of the zone on one host. Another host may count differently.
type cursor struct {
	host   string
	serial uint32
	// soa is the digest of the SOA record.
	soa uint64
	// previous is the serial before this one, and change the digest of the records that came and went
	// between the two. After a listing that is not known, and previous is serial.
	previous uint32
	change   uint64
}

const cursorFormat = "%s %d %x %d %x"

func listedAt(host string, soa answer) cursor {
	return cursor{host: host, serial: soa.serial, soa: digestOf(soa), previous: soa.serial}
}

func (c cursor) String() string {
	return fmt.Sprintf(cursorFormat, c.host, c.serial, c.soa, c.previous, c.change)
}

// parseCursor returns one of no host for text that is no cursor.
func parseCursor(text string) cursor {
	var c cursor
	if _, err := fmt.Sscanf(text, cursorFormat, &c.host, &c.serial, &c.soa, &c.previous, &c.change); err != nil {
		return cursor{}
	}
	return c
}

func digestOf(a answer) uint64 {
	digest := fnv.New64a()
	_, _ = fmt.Fprintln(digest, a.name, a.recordType, a.ttl, a.value)
	return digest.Sum64()
}

// trace is a step that one of our updates must have left in the zone's history.
type trace struct {
	key     endpoint.Key
	removed bool
}

// tracesOf returns one trace of an update, which is enough since it is atomic, or none if it changes no value.
func tracesOf(changes []endpoint.Change) []trace {
	for edit := range editsOf(changes) {
		if edit.New == nil {
			return []trace{{key: edit.Key(), removed: true}}
		}
		isNew := func(value string) bool { return edit.Old == nil || !slices.Contains(edit.Old.Values, value) }
		if slices.ContainsFunc(edit.New.Values, isNew) {
			return []trace{{key: edit.Key()}}
		}
	}
	return nil
}

// showsAll reports whether steps hold each of the traces, in their order.
func showsAll(steps []provider.Step, traces []trace) bool {
	for _, step := range steps {
		if len(traces) > 0 && traces[0] == (trace{key: step.Record.Key(), removed: step.Removed}) {
			traces = traces[1:]
		}
	}
	return len(traces) == 0
}
