package provider

import (
	"context"

	"github.com/hostmaster-dns/hostmaster/endpoint"
)

// Tracker is a zone that can tell what changed for less than the cost of a listing.
type Tracker interface {
	// Since returns what was written after cursor, by anyone, the caller included.
	Since(ctx context.Context, cursor string) (Delta, error)
}

// Delta is what changed in a zone. One with only a Cursor says that nothing did.
type Delta struct {
	// Cursor is for the next call.
	Cursor string
	// Steps are the values that came and went, in order.
	Steps []Step
	// Reread are names that changed and must be read again. Only a [NameReader] may give any.
	Reread []string
	// Relist says that the zone has to be listed to learn what changed.
	Relist bool
}

// Step removes some values from a set or adds some. Adding also sets its TTL, properties and token.
type Step struct {
	Record  endpoint.Record
	Removed bool
}

// Watcher is a [Tracker] that learns of changes without being asked.
type Watcher interface {
	// Watch calls changed whenever Since may have something new, until ctx ends.
	Watch(ctx context.Context, changed func())
}

// Counter is a zone whose size comes with the list of zones. It suits a zone that is costly to list
// and cannot be a [Tracker]. While the count agrees with what the controller knows of the zone, the
// controller lists it only four or five times an hour. When the count differs, it lists it at once.
type Counter interface {
	// Count returns the number of record sets other than the SOA, as of the call of [Provider.Zones] that
	// returned this value. The controller asks each new value, also for an ID that it knows. If ok is
	// false, the zone is listed at every interval. Count does no I/O.
	Count() (sets int, ok bool)
}

// NameReader is a zone that can read single names for less than the cost of a listing.
type NameReader interface {
	// Read returns what List would show at exactly this name, under every set identifier: the sets
	// of recordType or, if that is empty, of all types.
	Read(ctx context.Context, name, recordType string) ([]endpoint.Record, error)
}

// TypeReader is a [NameReader] that needs one request for each type. Before the controller changes
// the addresses of a name, it reads only the types that the change depends on. The service must
// itself refuse, with a conflict, a CNAME at a name that has other records.
type TypeReader interface {
	// ReadTypes is like [NameReader.Read] for several types. They may include some that the zone cannot hold.
	ReadTypes(ctx context.Context, name string, recordTypes []string) ([]endpoint.Record, error)
}

// Normalizer is a zone that stores records in another form than they are asked for. Only such a zone
// is given properties.
type Normalizer interface {
	// Normalize returns the wanted sets, of the zone's types, as List would show them once written: with
	// defaults filled in, foreign properties dropped, a CNAME perhaps turned into aliases. A zero
	// TTL stays zero. It may change and return its argument. Sets keep their name and identifier;
	// a name that is left out is reported as declined. A value that the zone would refuse is passed
	// through, for Apply to reject.
	Normalize(ctx context.Context, wanted []endpoint.Record) ([]endpoint.Record, error)
}

// Decliner is a [Normalizer] that can say why it leaves a name out.
type Decliner interface {
	// WhyDeclined returns the cause and what to do about it, or "" if it knows none. The controller asks
	// only about names that Normalize has left out. It does no I/O. The owners of objects read the text,
	// so it quotes no reply of the service.
	WhyDeclined(name string) string
}

// SyncListener is a zone that wants to know when it first holds all that the source asks for.
type SyncListener interface {
	// Synced is called once, at that time.
	Synced()
}
