package controller

import (
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/hostmaster-dns/hostmaster/pkg/plan"
	"github.com/hostmaster-dns/hostmaster/source"
)

// kinds follows how well the source sees each kind of object. One goroutine changes it, and any may read it.
type kinds struct{ current atomic.Pointer[kindsNow] }

// kindsNow never changes.
type kindsNow struct {
	statuses []kindStatus
	// planner leaves the records of the unread kinds alone.
	planner plan.Planner
}

type kindStatus struct {
	source.KindStatus
	// since is when the kind came into its state.
	since time.Time
}

func newKinds(src source.Watcher, options Options) *kinds {
	// A plain Watcher says nothing of its kinds, and does not sync unless it has read them all.
	names, state := options.Kinds, source.KindLive
	if watcher, ok := src.(source.KindWatcher); ok {
		names, state = watcher.Kinds(), source.KindUnread
	}
	var statuses []kindStatus
	for _, name := range names {
		statuses = append(statuses, kindStatus{KindStatus: source.KindStatus{Kind: name, State: state}, since: time.Now()})
	}
	k := &kinds{}
	k.store(statuses, plan.Planner{
		Registry: options.Registry, Policy: options.Policy, Types: options.RecordTypes, DomainOwners: options.DomainOwners,
		MigrateFrom: options.MigrateFrom, MergeAcrossNamespaces: options.MergeAcrossNamespaces,
	})
	return k
}

func (k *kinds) store(statuses []kindStatus, planner plan.Planner) {
	planner.Kinds = nil
	planner.UnreadKinds = nil
	for _, status := range statuses {
		if status.State == source.KindUnread {
			planner.UnreadKinds = append(planner.UnreadKinds, status.Kind)
		} else {
			planner.Kinds = append(planner.Kinds, status.Kind)
		}
	}
	k.current.Store(&kindsNow{statuses: statuses, planner: planner})
}

// set takes in the status of a kind, and reports whether the kind has been read for the first time.
func (k *kinds) set(status source.KindStatus) (becameReadable bool) {
	now := k.current.Load()
	statuses := slices.Clone(now.statuses)
	for i, before := range statuses {
		if before.Kind != status.Kind {
			continue
		}
		statuses[i].KindStatus = status
		if before.State != status.State {
			statuses[i].since = time.Now()
			becameReadable = before.State == source.KindUnread
		}
	}
	k.store(statuses, now.planner)
	return becameReadable
}

func (k *kinds) planner() *plan.Planner { return &k.current.Load().planner }

func (k *kinds) statuses() []kindStatus { return k.current.Load().statuses }

func (k *kinds) declared(kind string) bool {
	return slices.ContainsFunc(k.statuses(), func(status kindStatus) bool { return status.Kind == kind })
}

func (k *kinds) unread(kind string) bool { return slices.Contains(k.planner().UnreadKinds, kind) }

// unreadError names the kinds that the source has reported it cannot see in full.
func (k *kinds) unreadError() error {
	var errs []error
	for _, status := range k.statuses() {
		if status.State != source.KindLive && status.Err != nil {
			errs = append(errs, fmt.Errorf("kind %s: %w", status.Kind, status.Err))
		}
	}
	return errors.Join(errs...)
}
