package controller

import (
	"context"
	"fmt"
	"sync/atomic"

	"github.com/sirupsen/logrus"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/controller/internal/claims"
	"github.com/hostmaster-dns/hostmaster/pkg/controller/internal/deadline"
	"github.com/hostmaster-dns/hostmaster/pkg/controller/internal/guard"
	"github.com/hostmaster-dns/hostmaster/pkg/controller/internal/problems"
	"github.com/hostmaster-dns/hostmaster/pkg/plan"
	"github.com/hostmaster-dns/hostmaster/source"
)

// intake receives the updates of the source, checks them, and passes them on to the router.
type intake struct {
	source     source.Watcher
	singlePass bool
	// recordTypes are the managed ones.
	recordTypes []string
	reverse     claims.ReverseRules
	log         logrus.FieldLogger
	// wake has the loop look at its deadlines and at the flags below.
	wake deadline.Signal

	kinds    *kinds
	router   *router
	guard    *guard.Guard
	problems *problems.Set
	reporter *reporter

	synced atomic.Bool
	// sweepDue is set when the source has synced, and when a kind has become readable.
	sweepDue atomic.Bool
}

func (in *intake) run(ctx context.Context) error {
	if watcher, ok := in.source.(source.KindWatcher); ok {
		return watcher.WatchKinds(ctx, in.update, in.sourceSynced, in.kindChanged)
	}
	return in.source.Watch(ctx, in.update, in.sourceSynced)
}

// closed reports whether updates are ignored. A single pass works only on what was there when the source synced.
func (in *intake) closed() bool { return in.singlePass && in.synced.Load() }

func (in *intake) update(update source.Update) {
	if in.closed() {
		return
	}
	update = claims.Canonical(update)
	update.Claim = claims.WithoutUnmanagedOptional(update.Claim, in.recordTypes)
	update.Claim = in.reverse.Apply(update.Claim)
	found := problemsOf(update.Claim)
	kind := endpoint.KindOf(update.Resource)
	if update.Claim != nil && !update.Claim.Unreadable && !in.kinds.declared(kind) {
		// Its records would be created, and then left alone for ever as those of a kind that is not watched.
		message := fmt.Sprintf("its kind %q is not in the controller's Options.Kinds, so nothing is published for it", kind)
		found = problems.At("", plan.Problem{Reason: ReasonInvalid, Resource: update.Resource, Message: message})
		update.Claim = nil
	}
	// Until the source or the kind has been read whole, the names wait for the sweep that follows.
	effect := in.router.update(update, in.synced.Load() && !in.kinds.unread(kind))
	in.problems.Replace(problems.Subject{Resource: update.Resource}, found)
	if effect.WasBroken {
		in.guard.Reconsider()
	}
	if in.synced.Load() {
		in.wake.Send()
	}
	in.reporter.waitForRoom()
}

func (in *intake) sourceSynced() {
	in.log.WithField("objects", in.router.claims.Objects()).Info("Source synced")
	in.sweepDue.Store(true)
	in.synced.Store(true)
	in.wake.Send()
}

func (in *intake) kindChanged(status source.KindStatus) {
	if in.closed() {
		return
	}
	if becameReadable := in.kinds.set(status); becameReadable {
		in.sweepDue.Store(true)
	}
	in.problems.Replace(problems.Subject{Kind: status.Kind}, problemsOfKind(status))
	in.guard.Reconsider()
	in.wake.Send()
}

// problemsOf returns what is wrong with a claim in itself. The claim may be nil.
func problemsOf(claim *endpoint.Claim) []problems.Problem {
	if claim == nil {
		return nil
	}
	var found []problems.Problem
	add := func(name string, reason plan.Reason, message string) {
		found = append(found, problems.Problem{Name: name, Problem: plan.Problem{Reason: reason, Resource: claim.Resource, Message: message}})
	}
	if claim.Problem != "" {
		add("", ReasonInvalid, claim.Problem)
	}
	if claim.Extras().WhyNoAddress != "" && len(claim.Names)+len(claim.Records) == 0 {
		// A missing address is usually reported when a name is planned, but this claim has no names.
		found = problems.At("", plan.Problem{
			Reason: plan.ReasonNoAddress, Resource: claim.Resource, Message: "it has no address; " + claim.Extras().WhyNoAddress, Expected: true,
		})
	}
	for _, record := range claim.Records {
		if record.Problem != "" {
			add(record.Name, ReasonInvalid, record.Problem)
		}
	}
	for _, warning := range claim.Extras().Warnings {
		if warning.Name == "" {
			add("", ReasonIgnored, warning.Message)
		} else {
			add(warning.Name, plan.ReasonInvalidName, warning.Message)
		}
	}
	return found
}

func problemsOfKind(status source.KindStatus) []problems.Problem {
	problem := plan.Problem{Reason: ReasonSourceUnavailable}
	switch status.State {
	case source.KindLive:
		return nil
	case source.KindUnread:
		problem.Message = "objects of kind " + status.Kind + " cannot be read, so their records are left as they are"
	default:
		problem.Message = "objects of kind " + status.Kind + ", or objects that they depend on, cannot be watched, so changes are not seen"
	}
	if status.Err != nil {
		problem.Detail = status.Err.Error()
	}
	return problems.At("", problem)
}
