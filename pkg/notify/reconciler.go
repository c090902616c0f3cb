package notify

import (
	"context"
	"strings"
	"sync"
	"time"

	"github.com/sirupsen/logrus"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/workqueue"

	v1 "github.com/hostmaster-dns/hostmaster/pkg/notify/api/v1"
	"github.com/hostmaster-dns/hostmaster/pkg/notify/internal/cluster"
)

const defaultInterval = 10 * time.Minute

// kind is what differs between the reconcilers of Alerts, Providers and Receivers.
type kind[T cluster.Object] struct {
	resource string
	empty    func() T
	// status returns an object's status as a Receiver's, which has all the fields of the other two.
	status func(T) v1.ReceiverStatus
	// uses returns what an object depends on in its namespace. Entries may be nil.
	uses func(T) []*v1.LocalReference
	// changed, if set, sees every change at once, before the object is queued.
	changed func(before, after T)
	// check works out an object's status, and gone, if set, is called after its deletion. They never
	// run at the same time for one key.
	check func(context.Context, T) checkResult
	gone  func(key string)
}

// reconciler keeps the statuses of one kind of resource.
type reconciler[T cluster.Object] struct {
	kind[T]
	controller *Controller
	watch      *cluster.Watch[T]
	users      userIndex
	queue      workqueue.TypedRateLimitingInterface[string]
	// written holds the last result written for each key, which the watch may not have shown yet.
	written sync.Map
}

func newReconciler[T cluster.Object](c *Controller, k kind[T]) *reconciler[T] {
	backoff := workqueue.NewTypedItemExponentialFailureRateLimiter[string](250*time.Millisecond, 30*time.Second)
	r := &reconciler[T]{kind: k, controller: c, queue: workqueue.NewTypedRateLimitingQueue(backoff)}
	r.watch = cluster.WatchOurs(c.client, k.resource, k.empty, r.onChange)
	return r
}

func (r *reconciler[T]) onChange(before, after T) {
	var none T
	if after == none {
		r.users.set(cluster.Key(before), nil)
	} else {
		r.users.set(cluster.Key(after), r.usedKeys(after))
	}
	if r.changed != nil {
		r.changed(before, after)
	}
	switch {
	case after == none:
		r.queue.Add(cluster.Key(before))
	case before == none, before.GetGeneration() != after.GetGeneration(), requestedAt(before) != requestedAt(after):
		r.queue.Add(cluster.Key(after))
	}
}

func requestedAt(object metav1.Object) string {
	return object.GetAnnotations()[v1.RequestedAtAnnotation]
}

func (r *reconciler[T]) usedKeys(object T) (keys []string) {
	for _, reference := range r.uses(object) {
		if reference != nil {
			keys = append(keys, object.GetNamespace()+"/"+reference.Name)
		}
	}
	return keys
}

// get returns an object of the cache, which must not be changed, or nil.
func (r *reconciler[T]) get(key string) T { return r.watch.Get(key) }

func (r *reconciler[T]) enqueueAll() {
	for _, key := range r.watch.Keys() {
		r.queue.Add(key)
	}
}

func (r *reconciler[T]) enqueueUsersOf(used string) {
	for _, key := range r.users.of(used) {
		r.queue.Add(key)
	}
}

func (r *reconciler[T]) work(ctx context.Context) {
	for ctx.Err() == nil {
		key, stopped := r.queue.Get()
		if stopped {
			return
		}
		if retry := r.reconcile(ctx, key); retry {
			r.queue.AddRateLimited(key)
		} else {
			r.queue.Forget(key)
		}
		r.queue.Done(key)
	}
}

func (r *reconciler[T]) reconcile(ctx context.Context, key string) (retry bool) {
	var none T
	object := r.get(key)
	if object == none {
		r.written.Delete(key)
		if r.gone != nil {
			r.gone(key)
		}
		return false
	}
	checking, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	found := r.check(checking, object)
	if found.recheckAfter > 0 {
		r.queue.AddAfter(key, found.recheckAfter)
	}
	if err := r.writeStatus(ctx, object, found); err != nil && ctx.Err() == nil && !apierrors.IsNotFound(err) {
		r.log(key).WithError(err).Warn("Could not write the status")
		return true
	}
	return found.retry
}

// writeStatus does nothing on a standby, or if the status is already right.
func (r *reconciler[T]) writeStatus(ctx context.Context, object T, found checkResult) error {
	key := cluster.Key(object)
	present := r.status(object)
	if !r.controller.leading() {
		r.written.Delete(key)
		return nil
	}
	if found.reason == "" {
		return nil
	}
	status := found.apply(present, object)
	last, wrote := r.written.Load(key)
	if equality.Semantic.DeepEqual(status, present) && (!wrote || last == found) {
		return nil
	}
	if err := r.controller.client.SetStatus(ctx, r.resource, object, status); err != nil {
		return err
	}
	r.written.Store(key, found)
	level := logrus.WarnLevel
	if found.reason == v1.ReasonSucceeded || found.reason == v1.ReasonSuspended {
		level = logrus.DebugLevel
	}
	r.log(key).WithField("reason", found.reason).Log(level, found.message)
	return nil
}

func (r *reconciler[T]) log(key string) *logrus.Entry {
	return r.controller.log.WithField(strings.TrimSuffix(r.resource, "s"), key)
}

// intervalOf returns the time between checks that a spec asks for.
func intervalOf(interval *metav1.Duration) time.Duration {
	if interval == nil || interval.Duration == 0 {
		return defaultInterval
	}
	return max(interval.Duration, time.Second)
}
