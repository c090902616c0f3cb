package crdstatus

import (
	"cmp"
	"context"
	"sync"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/controller"
)

const (
	// listAbove is the number of verdicts from which on one listing costs less than reading each object.
	listAbove = 50
	// concurrent is how many objects are written at a time. The client's rate limit holds too.
	concurrent = 8
	// attempts outlast the conflicts with an object that is being edited.
	attempts = 3
)

// round is one try at writing some verdicts.
type round struct {
	api           api
	lease         controller.Lease
	withCondition bool

	mu       sync.Mutex
	failed   verdicts
	firstErr error
	// forbidden has the namespaces in which a write was not permitted. The round tries no other there.
	forbidden map[string]bool
}

// write returns the verdicts that could not be written, and the first error.
func (r *round) write(ctx context.Context, all verdicts) (verdicts, error) {
	r.failed = verdicts{}
	r.forbidden = map[string]bool{}
	var listed map[string][]byte
	if len(all) > listAbove {
		var err error
		listed, err = r.listOutdated(ctx, all)
		if err != nil {
			return all, err
		}
	}
	var group errgroup.Group
	group.SetLimit(concurrent)
	for resource, verdict := range all {
		data, outdated := listed[resource]
		if listed == nil || outdated {
			group.Go(func() error {
				r.try(ctx, verdict, data)
				return nil
			})
		}
	}
	_ = group.Wait() // The errors are in the round.
	return r.failed, r.firstErr
}

// listOutdated returns the objects whose status differs from their verdict, as JSON, which takes less memory.
func (r *round) listOutdated(ctx context.Context, all verdicts) (map[string][]byte, error) {
	outdated := map[string][]byte{}
	err := r.api.each(ctx, func(resource string, object *unstructured.Unstructured) {
		verdict, found := all[resource]
		object.SetManagedFields(nil) // They are half of its size, and an update without them leaves them as they are.
		if found && setStatus(object.DeepCopy(), verdict, r.withCondition) {
			outdated[resource], _ = object.MarshalJSON() // Without data, the object is read again.
		}
	})
	return outdated, err
}

// try writes one verdict, and notes a failure.
func (r *round) try(ctx context.Context, verdict controller.Verdict, data []byte) {
	namespace := endpoint.NamespaceOf(verdict.Resource)
	r.mu.Lock()
	skipped := r.forbidden[namespace]
	r.mu.Unlock()
	var err error
	if !skipped {
		err = r.update(ctx, verdict, data)
	}
	if skipped || err != nil {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.failed[verdict.Resource] = verdict
		r.firstErr = cmp.Or(r.firstErr, err)
		r.forbidden[namespace] = r.forbidden[namespace] || apierrors.IsForbidden(err)
	}
}

// update puts a verdict into its object's status. data is the object as it was listed, or nil.
func (r *round) update(ctx context.Context, verdict controller.Verdict, data []byte) (err error) {
	withCondition := r.withCondition
	for range attempts {
		if r.lease != nil && r.lease.Until().IsZero() {
			return nil // The new leader has its own verdicts.
		}
		if data == nil {
			data, err = r.api.get(ctx, verdict.Resource)
			if apierrors.IsNotFound(err) {
				return nil
			}
			if err != nil {
				return err
			}
		}
		object := &unstructured.Unstructured{}
		if err := object.UnmarshalJSON(data); err != nil {
			return err
		}
		if !setStatus(object, verdict, withCondition) {
			return nil
		}
		err = r.api.updateStatus(ctx, verdict.Resource, object)
		switch {
		case apierrors.IsInvalid(err) && withCondition:
			withCondition = false // The CRD has conditions of another form.
		case apierrors.IsConflict(err), apierrors.IsNotFound(err):
			data = nil
		default:
			return err
		}
	}
	return err
}
