package cluster

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	expiring "k8s.io/apimachinery/pkg/util/cache"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"

	"github.com/hostmaster-dns/hostmaster/pkg/notify/event"
)

// keepDeleted is how long a deleted object's labels are kept. The event about a deletion arrives when the object is gone.
const keepDeleted = time.Hour

// Labels knows the labels of the objects that events are about. It watches a kind from the first
// time that it is asked for, and is safe for concurrent use.
type Labels struct {
	client *Client
	// background runs a function until the process stops.
	background func(func(context.Context))
	// refusals has the kinds that may not be read, so that not every event about one causes a request.
	refusals *expiring.Expiring

	mu      sync.RWMutex
	watches map[schema.GroupKind]*labelWatch
}

type labelWatch struct {
	kind    Kind
	objects *Watch[*metav1.PartialObjectMetadata]

	mu      sync.RWMutex
	current map[string]map[string]string
	deleted *expiring.Expiring
}

// NewLabels returns a Labels that watches nothing yet.
func NewLabels(client *Client, background func(func(context.Context))) *Labels {
	return &Labels{client: client, background: background, refusals: expiring.NewExpiring(), watches: map[schema.GroupKind]*labelWatch{}}
}

// Watch returns once the labels of a kind are known.
func (l *Labels) Watch(ctx context.Context, apiVersion, kind string) error {
	_, err := l.watch(ctx, apiVersion, kind)
	return err
}

// Of returns an object's labels, or nil if it does not exist or its kind may not be watched. Any error
// is temporary. With fresh, an object that the watch has not shown yet is read from the API server.
func (l *Labels) Of(ctx context.Context, object event.Object, fresh bool) (map[string]string, error) {
	w, err := l.watch(ctx, object.APIVersion, object.Kind)
	if err != nil {
		return nil, unlessPermanent(err)
	}
	if !w.kind.Namespaced {
		object.Namespace = ""
	}
	labels, known := w.get(cache.NewObjectName(object.Namespace, object.Name).String())
	if known || !fresh || !fitsInURL(object.Name) || !fitsInURL(object.Namespace) {
		return labels, nil
	}
	found, err := objects{l.client.watched, w.kind.GroupVersionResource, object.Namespace}.get(ctx, object.Name)
	if err != nil {
		return nil, unlessPermanent(err)
	}
	return found.Labels, nil
}

func fitsInURL(name string) bool { return len(rest.IsValidPathSegmentName(name)) == 0 }

func unlessPermanent(err error) error {
	if IsPermanent(err) {
		return nil
	}
	return err
}

func (l *Labels) watch(ctx context.Context, apiVersion, name string) (*labelWatch, error) {
	w := l.running(groupOf(apiVersion), name)
	if w == nil {
		kind, err := l.client.Kinds.Find(ctx, apiVersion, name)
		if err != nil {
			return nil, err
		}
		if kind.isSecret() {
			return nil, ErrSecret
		}
		w, err = l.start(ctx, kind)
		if err != nil {
			return nil, fmt.Errorf("matchLabels needs the RBAC permission to list and watch %s: %w", kind.GroupResource(), err)
		}
	}
	if err := w.objects.Synced(ctx); err != nil {
		return nil, fmt.Errorf("reading the labels of %s: %w", w.kind.GroupResource(), err)
	}
	return w, nil
}

func groupKind(group, name string) schema.GroupKind {
	return schema.GroupKind{Group: group, Kind: strings.ToLower(name)}
}

func (l *Labels) running(group, name string) *labelWatch {
	l.mu.RLock()
	defer l.mu.RUnlock()
	return l.watches[groupKind(group, name)]
}

func (l *Labels) start(ctx context.Context, kind Kind) (*labelWatch, error) {
	if w := l.running(kind.Group, kind.Name); w != nil {
		return w, nil
	}
	if refusal, ok := l.refusals.Get(kind); ok {
		return nil, refusal.(error)
	}
	// A watch never gives up, so none is started on a kind that may not be read.
	if _, err := l.client.metadataOf(kind, "").Any(ctx); err != nil {
		if IsPermanent(err) {
			l.refusals.Set(kind, err, discoveryLife)
		}
		return nil, err
	}

	l.mu.Lock()
	defer l.mu.Unlock()
	key := groupKind(kind.Group, kind.Name)
	if l.watches[key] == nil {
		w := &labelWatch{kind: kind, current: map[string]map[string]string{}, deleted: expiring.NewExpiring()}
		w.objects = l.client.watchLabels(kind, "", w.changed)
		l.watches[key] = w
		l.background(w.objects.Run)
	}
	return l.watches[key], nil
}

func (w *labelWatch) changed(before, after *metav1.PartialObjectMetadata) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if after != nil {
		w.current[Key(after)] = after.Labels
		return
	}
	delete(w.current, Key(before))
	w.deleted.Set(Key(before), before.Labels, keepDeleted)
}

func (w *labelWatch) get(key string) (labels map[string]string, known bool) {
	w.mu.RLock()
	defer w.mu.RUnlock()
	if labels, ok := w.current[key]; ok {
		return labels, true
	}
	if labels, ok := w.deleted.Get(key); ok {
		return labels.(map[string]string), true
	}
	return nil, false
}
