package providertest

import (
	"context"
	"maps"
	"slices"
	"sync/atomic"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/provider"
)

// follower keeps a copy of a trial's sets by a Tracker's deltas.
type follower struct {
	*trial
	copied sets
	cursor string
}

// advance applies one delta, and reports whether it held any news.
func (f *follower) advance() bool {
	f.Helper()
	delta, err := f.zone.(provider.Tracker).Since(f.ctx, f.cursor)
	if err != nil {
		f.Fatalf("Since: %v", err)
	}
	if delta.Relist {
		f.copied, f.cursor = f.list()
		return true
	}
	f.cursor = delta.Cursor
	if f.cursor == "" {
		f.Fatal("Since gave no cursor")
	}
	for _, step := range delta.Steps {
		if f.covers(&step.Record) {
			f.copied.step(step)
		}
	}
	for _, name := range delta.Reread {
		maps.DeleteFunc(f.copied, func(key endpoint.Key, _ endpoint.Record) bool { return key.Name == name })
		for key, set := range f.read(name, "") {
			if f.covers(&set) {
				f.copied[key] = set
			}
		}
	}
	return len(delta.Steps)+len(delta.Reread) > 0
}

func (s sets) step(step provider.Step) {
	key := step.Record.Key()
	set := s[key]
	values := slices.DeleteFunc(slices.Clone(set.Values), func(v string) bool { return slices.Contains(step.Record.Values, v) })
	if !step.Removed {
		set, values = step.Record, append(values, step.Record.Values...)
	}
	slices.Sort(values)
	set.Values = values
	if len(values) == 0 {
		delete(s, key)
	} else {
		s[key] = set
	}
}

func (f *follower) catchUp() {
	f.Helper()
	f.refresh()
	f.eventually("the deltas add up to the listing", func() bool {
		f.advance()
		return maps.EqualFunc(f.copied, f.mirror, func(a, b endpoint.Record) bool { return identical(&a, &b) })
	})
}

func checkTracker(c *trial) {
	f := &follower{trial: c}
	f.copied, f.cursor = c.list()
	name := c.name("www")

	c.publish(name, a("192.0.2.1", "192.0.2.2"))
	f.catchUp()

	other := c.asOther()
	other.publish(name, withTTL(600, a("192.0.2.2", "192.0.2.3")))
	other.publish(c.name("*"), cname("lb.example.net"))
	other.publish(c.name("brief"), txt("brief"))
	other.publish(c.name("brief"))
	f.catchUp()

	other.publish(name, withTTL(900, a("192.0.2.2", "192.0.2.3")))
	f.catchUp()

	other.publish(name)
	f.catchUp()
	c.eventually("Since has no news of a zone at rest", func() bool { return !f.advance() })
}

func checkWatcher(c *trial) {
	f := &follower{trial: c}
	f.copied, f.cursor = c.list()
	ctx, cancel := context.WithCancel(c.ctx)
	defer cancel()
	var told, ended atomic.Bool
	go func() {
		c.zone.(provider.Watcher).Watch(ctx, func() { told.Store(true) })
		ended.Store(true)
	}()

	for _, address := range []string{"192.0.2.1", "192.0.2.2"} {
		name := c.name("www")
		c.asOther().publish(name, a(address))
		c.eventually("Watch has led to the other writer's change", func() bool {
			if told.Swap(false) {
				f.advance()
			}
			return slices.Equal(f.copied[endpoint.Key{Name: name, Type: endpoint.RecordTypeA}].Values, []string{address})
		})
	}
	if ended.Load() {
		c.Fatal("Watch returned before its context ended")
	}
	cancel()
	c.eventually("Watch returns", ended.Load)
}
