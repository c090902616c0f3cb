// Package notify is the notification controller. Its event server passes events through Alerts to
// Providers, such as a chat or a pager, and its receiver turns webhooks into requests to reconcile.
//
// Every replica serves both from its own view of the resources. Only statuses need a leader.
package notify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/sirupsen/logrus"
	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/rest"

	v1 "github.com/hostmaster-dns/hostmaster/pkg/notify/api/v1"
	"github.com/hostmaster-dns/hostmaster/pkg/notify/internal/alert"
	"github.com/hostmaster-dns/hostmaster/pkg/notify/internal/cluster"
	"github.com/hostmaster-dns/hostmaster/pkg/notify/internal/outbox"
	"github.com/hostmaster-dns/hostmaster/pkg/notify/internal/recent"
)

// drainTime fits in the 30 seconds that a Pod gets by default, with the servers' stop before it and
// the last Events after it.
const drainTime = 20 * time.Second

// Controller runs once.
type Controller struct {
	options Options
	log     logrus.FieldLogger
	metrics *metrics

	client   *cluster.Client
	secrets  *cluster.Secrets
	labels   *cluster.Labels
	warnings *cluster.Warnings

	alerts    *reconciler[*v1.Alert]
	providers *reconciler[*v1.Provider]
	receivers *reconciler[*v1.Receiver]

	rules   *alert.Index
	targets targets
	hooks   hooks
	outbox  *outbox.Outbox
	// Events and webhooks are remembered apart, so that a flood of one cannot push out the other.
	repeats, replays *recent.Set

	// filtering bounds the CEL filters that run at a time, and so their memory.
	filtering *semaphore.Weighted

	ready atomic.Bool
	// background runs a function until the last delivery is done.
	background func(func(context.Context))
}

// New returns a controller for the cluster. It sends no request.
func New(config *rest.Config, options Options) (*Controller, error) {
	if options.Log == nil {
		options.Log = &logrus.Logger{Out: io.Discard, Level: logrus.PanicLevel}
	}
	client, err := cluster.New(config, options.Namespace, options.Log)
	if err != nil {
		return nil, err
	}
	warnings, err := cluster.NewWarnings(client, options.Log)
	if err != nil {
		return nil, err
	}
	c := &Controller{
		options: options, log: options.Log, client: client, warnings: warnings,
		rules: alert.NewIndex(), outbox: outbox.New(), filtering: semaphore.NewWeighted(concurrentFilters),
		repeats: recent.New(options.RateLimitInterval), replays: recent.New(options.RateLimitInterval),
	}
	c.labels = cluster.NewLabels(client, func(run func(context.Context)) { c.background(run) })
	secretChanged := c.secretChanged
	if options.DisableSecretWatch {
		secretChanged = nil
	}
	c.secrets = cluster.NewSecrets(client, options.CacheSecrets, secretChanged)
	c.metrics, err = newMetrics(options.Metrics, c.outbox)
	if err != nil {
		return nil, err
	}
	c.watchAlerts()
	c.watchProviders()
	c.watchReceivers()
	return c, nil
}

// Ready returns nil while both servers listen and know every Alert, Provider and Receiver.
func (c *Controller) Ready() error {
	if !c.ready.Load() {
		return errors.New("starting or stopping")
	}
	return nil
}

// Run serves on the two listeners, and closes them. When ctx ends it delivers what it has accepted,
// for up to 20 seconds, and returns nil. It fails at once if the resources cannot be listed.
func (c *Controller) Run(ctx context.Context, events, receiver net.Listener) error {
	defer c.targets.close()
	stop := c.startBackground(ctx)
	defer stop()

	serving, servingCtx := errgroup.WithContext(ctx)
	serving.Go(func() error {
		return c.serve(servingCtx, "events", events, c.options.EventsTLS, c.routeEvent)
	})
	serving.Go(func() error {
		return c.serve(servingCtx, "receiver", receiver, c.options.ReceiverTLS, c.routeWebhook)
	})
	serving.Go(func() error {
		if err := c.start(servingCtx); err != nil && ctx.Err() == nil {
			return err
		}
		<-servingCtx.Done()
		c.ready.Store(false)
		return nil
	})
	err := serving.Wait()

	if queued := c.outbox.Len(); queued > 0 {
		c.log.WithField("queued", queued).Info("Delivering what is queued before stopping")
	}
	drain, cancel := context.WithTimeout(context.WithoutCancel(ctx), drainTime)
	defer cancel()
	c.outbox.Drain(drain)
	return err
}

// startBackground sets up c.background. What that runs outlives ctx, since draining needs the caches.
func (c *Controller) startBackground(ctx context.Context) (stop func()) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	var running sync.WaitGroup
	c.background = func(run func(context.Context)) { running.Go(func() { run(ctx) }) }
	return func() {
		cancel()
		c.alerts.queue.ShutDown()
		c.providers.queue.ShutDown()
		c.receivers.queue.ShutDown()
		running.Wait()
	}
}

// start returns when the controller is ready.
func (c *Controller) start(ctx context.Context) error {
	for _, run := range []func(context.Context){c.alerts.watch.Run, c.providers.watch.Run, c.receivers.watch.Run, c.secrets.Run, c.warnings.Run} {
		c.background(run)
	}
	for _, synced := range []func(context.Context) error{c.alerts.watch.Synced, c.providers.watch.Synced, c.receivers.watch.Synced, c.secrets.Synced} {
		err := synced(ctx)
		if apierrors.IsNotFound(err) {
			return fmt.Errorf("apply the CRDs in deploy/crds: %w", err)
		}
		if err != nil {
			return err
		}
	}
	for range max(c.options.Concurrent, 1) {
		c.background(c.alerts.work)
		c.background(c.providers.work)
		c.background(c.receivers.work)
	}
	c.background(c.followLease)
	if err := await(ctx, func() bool { return c.hooks.cover(c.receivers.watch.Keys()) }); err != nil {
		return err
	}
	c.ready.Store(true)
	c.log.WithField("namespace", cmp.Or(c.options.Namespace, "all")).Info("Ready for events and webhooks")
	return nil
}

func await(ctx context.Context, done func() bool) error {
	return wait.PollUntilContextCancel(ctx, 20*time.Millisecond, true, func(context.Context) (bool, error) { return done(), nil })
}

func (c *Controller) leading() bool { return c.options.Lease == nil || c.options.Lease.Leading() }

// followLease has a new leader catch up on the statuses that nobody wrote.
func (c *Controller) followLease(ctx context.Context) {
	for c.options.Lease != nil {
		select {
		case <-ctx.Done():
			return
		case <-c.options.Lease.Changed():
			if c.leading() {
				c.alerts.enqueueAll()
				c.providers.enqueueAll()
				c.receivers.enqueueAll()
			}
		}
	}
}

func (c *Controller) secretChanged(key string) {
	c.providers.enqueueUsersOf(key)
	c.receivers.enqueueUsersOf(key)
}
