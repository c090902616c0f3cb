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

// drainTime is how long queued notifications are still delivered at shutdown. A Pod gets 30 seconds by
// default, in which the servers must also stop and the last Events must be written.
const drainTime = 20 * time.Second

// Controller serves events and webhooks. [Controller.Run] may be called only once.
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
	// repeats has recent events, and replays has recent webhooks. They are separate sets, so that a
	// flood of one cannot evict the other.
	repeats, replays *recent.Set

	// filtering bounds the CEL filters that run at a time, and so their memory.
	filtering *semaphore.Weighted

	ready atomic.Bool
	// background starts a goroutine whose context ends only after the last delivery.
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

// startBackground sets up c.background. Its goroutines outlive ctx, because the deliveries at shutdown
// still need the watches.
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
	receiversChecked := func(context.Context) (bool, error) { return c.hooks.hasAll(c.receivers.watch.Keys()), nil }
	if err := wait.PollUntilContextCancel(ctx, 20*time.Millisecond, true, receiversChecked); err != nil {
		return err
	}
	c.ready.Store(true)
	c.log.WithField("namespace", cmp.Or(c.options.Namespace, "all")).Info("Ready for events and webhooks")
	return nil
}

func (c *Controller) leading() bool { return c.options.Lease == nil || c.options.Lease.Leading() }

// followLease checks all resources again when this replica becomes the leader, since their statuses may be stale.
func (c *Controller) followLease(ctx context.Context) {
	if c.options.Lease == nil {
		return
	}
	for {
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
