package source

import "context"

// KindWatcher is a [Watcher] that also tells how well it can see each kind of object. The controller
// needs that to tell an object that is gone from one that cannot be seen.
type KindWatcher interface {
	Watcher

	// Kinds returns the kinds that are read, as the Resource of a claim spells them.
	Kinds() []string

	// WatchKinds is Watch, and also calls status: for each kind before synced, and again whenever a
	// kind's status changes. Calls of all three functions come one at a time. A kind is KindLive
	// only once all its objects have been told of.
	WatchKinds(ctx context.Context, update func(Update), synced func(), status func(KindStatus)) error
}

// KindStatus says how well one kind of object can be seen.
type KindStatus struct {
	Kind  string
	State KindState
	// Err says why the kind is not KindLive, and what to do about it.
	Err error
	// AllFilteredOut is set if the filters pass no object of the kind, although there are some.
	// A mistyped filter looks like that.
	AllFilteredOut bool
}

// KindState is how current the claims of one kind are.
type KindState int

// The states of a kind.
const (
	// KindUnread has not been read whole yet, such as for want of a CRD or a permission.
	KindUnread KindState = iota
	// KindLive has been read whole, and its changes arrive as they happen.
	KindLive
	// KindStale was read whole, but its watch is lost, so its claims may be out of date.
	KindStale
)
