package notify

import (
	"context"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"

	v1 "github.com/hostmaster-dns/hostmaster/pkg/notify/api/v1"
	"github.com/hostmaster-dns/hostmaster/pkg/notify/internal/cluster"
	"github.com/hostmaster-dns/hostmaster/pkg/notify/internal/sink"
)

const (
	// configLife is how long the deliveries of a burst share one reading of a Provider's Secrets.
	configLife = time.Second
	// secretTimeout is how long they wait for a new reading before they use the previous one.
	secretTimeout = 5 * time.Second
)

// target is what the deliveries to one Provider share.
type target struct {
	sender sink.Sender

	mu         sync.Mutex
	config     *sink.Config
	generation int64
	readAt     time.Time
}

// configure returns the Provider's configuration. While the API server is unreachable it returns the
// previous one, because that is when alerts are needed most.
func (t *target) configure(ctx context.Context, c *Controller, provider *v1.Provider) (sink.Config, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	known := t.config != nil && t.generation == provider.Generation
	if known && time.Since(t.readAt) < configLife {
		return *t.config, nil
	}
	if known {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, secretTimeout)
		defer cancel()
	}
	secrets, err := c.readSecrets(ctx, provider)
	switch {
	case err == nil:
		t.config, err = sink.Configure(provider, secrets)
	case known && !cluster.IsPermanent(err):
		err = nil
	}
	if err != nil {
		t.config = nil
		return sink.Config{}, err
	}
	t.generation = provider.Generation
	t.readAt = time.Now()
	return *t.config, nil
}

// targets holds a target for each Provider that was used. The zero value is ready.
type targets struct{ byUID sync.Map }

func (t *targets) of(uid types.UID) *target {
	found, ok := t.byUID.Load(uid)
	if !ok {
		found, _ = t.byUID.LoadOrStore(uid, &target{})
	}
	return found.(*target)
}

func (t *targets) forget(uid types.UID) {
	if found, ok := t.byUID.LoadAndDelete(uid); ok {
		found.(*target).sender.Close()
	}
}

func (t *targets) close() {
	for uid := range t.byUID.Range {
		t.forget(uid.(types.UID))
	}
}
