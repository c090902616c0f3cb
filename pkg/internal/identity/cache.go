package identity

import (
	"context"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/lru"
)

const maxCacheDuration = time.Hour

type issueFunc func(context.Context) (token string, expiry time.Time, err error)

// purpose is all that a token depends on besides its Provider.
type purpose struct {
	account          types.UID
	issuer, audience string
}

// entry is one request for a token. Its outcome may be read once done is closed.
type entry struct {
	purpose purpose
	done    chan struct{}

	token string
	err   error
	until time.Time
}

// cache holds at most one token for each Provider, by the Provider's UID. So a token can never pass to
// another namespace, or to a new Provider of the same name.
type cache struct {
	duration time.Duration

	mu      sync.Mutex
	tokens  *lru.Cache // of *entry; nil if the cache is off
	pending map[types.UID]*entry
}

func newCache(size int, duration time.Duration) *cache {
	c := &cache{duration: min(duration, maxCacheDuration), pending: map[types.UID]*entry{}}
	if size > 0 {
		c.tokens = lru.New(size)
	}
	return c
}

func (c *cache) get(ctx context.Context, provider types.UID, wanted purpose, issue issueFunc) (string, error) {
	e, isNew := c.find(provider, wanted)
	if isNew {
		// Other callers may wait for the same request, so it does not end with this caller's context.
		go c.fill(context.WithoutCancel(ctx), provider, e, issue)
	}
	select {
	case <-e.done:
		return e.token, e.err
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

func (c *cache) find(provider types.UID, wanted purpose) (e *entry, isNew bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.tokens != nil {
		if kept, ok := c.tokens.Get(provider); ok {
			if e := kept.(*entry); e.purpose == wanted && time.Now().Before(e.until) {
				return e, false
			}
			c.tokens.Remove(provider)
		}
	}
	if e := c.pending[provider]; e != nil && e.purpose == wanted {
		return e, false
	}
	e = &entry{purpose: wanted, done: make(chan struct{})}
	c.pending[provider] = e
	return e, true
}

func (c *cache) fill(ctx context.Context, provider types.UID, e *entry, issue issueFunc) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	defer close(e.done)
	var expiry time.Time
	e.token, expiry, e.err = issue(ctx)
	// A token is replaced after four fifths of its life.
	e.until = time.Now().Add(min(time.Until(expiry)/5*4, c.duration))

	c.mu.Lock()
	defer c.mu.Unlock()
	if c.pending[provider] != e {
		return // the Provider was deleted or changed meanwhile
	}
	delete(c.pending, provider)
	if e.err == nil && c.tokens != nil {
		c.tokens.Add(provider, e)
	}
}

func (c *cache) forget(provider types.UID) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.pending, provider)
	if c.tokens != nil {
		c.tokens.Remove(provider)
	}
}
