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
	// secretPatience is how long they wait for the next reading before they make do with the last.
	secretPatience = 5 * time.Second
)

// target is what the deliveries to one Provider share.
type target struct {
	sender sink.Sender

	mu         sync.Mutex
	config     *sink.Config
	generation int64
	read       time.Time
}

// configure goes on with the last configuration while the API server is away, which is when alerts
// are needed most.
func (t *target) configure(ctx context.Context, c *Controller, provider *v1.Provider) (sink.Config, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	known := t.config != nil && t.generation == provider.Generation
	if known && time.Since(t.read) < configLife {
		return *t.config, nil
	}
	if known {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, secretPatience)
		defer cancel()
	}
	var secrets sink.Secrets
	err := c.readSecrets(ctx, provider, &secrets)
	switch {
	case err == nil:
		t.config, err = sink.Configure(provider, secrets)
	case known && !cluster.Lasting(err):
		err = nil
	}
	if err != nil {
		t.config = nil
		return sink.Config{}, err
	}
	t.generation = provider.Generation
	t.read = time.Now()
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
