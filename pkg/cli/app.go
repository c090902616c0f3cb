package cli

import (
	"context"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/sirupsen/logrus"
	"golang.org/x/sync/errgroup"

	"github.com/hostmaster-dns/hostmaster/pkg/controller"
	"github.com/hostmaster-dns/hostmaster/pkg/internal/kube"
	"github.com/hostmaster-dns/hostmaster/pkg/internal/metrics"
	"github.com/hostmaster-dns/hostmaster/pkg/provider"
	"github.com/hostmaster-dns/hostmaster/source"
)

// app holds the parts that run's flags describe, checked and built but not yet started.
type app struct {
	log *logrus.Logger
	// cluster is nil if nothing needs one.
	cluster  *kube.Cluster
	source   *source.Objects
	provider provider.Provider
	options  controller.Options
	// prometheus is what /metrics serves, and metrics are the controller's series in it.
	prometheus *prometheus.Registry
	metrics    *metrics.Metrics
	tasks      []func(context.Context) error
}

// assemble builds the whole app. serving says that the process stays up, and so may open ports.
func (c *runCommand) assemble(ctx context.Context, p *process, serving bool) (*app, error) {
	if err := c.source.check(c.owner.id()); err != nil {
		return nil, err
	}
	a, err := c.newApp(p)
	if err != nil {
		return nil, err
	}
	if err := c.addProvider(ctx, p, a, serving); err != nil {
		return nil, err
	}
	if err := c.addSource(ctx, p, a); err != nil {
		return nil, err
	}
	return a, nil
}

// newApp returns an app with its log, metrics and options, but no source and no provider.
func (c *runCommand) newApp(p *process) (*app, error) {
	log, err := c.log.logger(p)
	if err != nil {
		return nil, err
	}
	options, err := c.loop.build(log)
	if err != nil {
		return nil, err
	}
	if err := c.owner.apply(&options); err != nil {
		return nil, err
	}
	a := &app{log: log, options: options, prometheus: prometheus.NewRegistry()}
	a.metrics = metrics.New(a.prometheus, metrics.Options{Version: p.Version, OwnerID: c.owner.id(), Webhook: c.provider.name == "webhook"})
	return a, nil
}

// addProvider gives the app the provider that --provider chooses.
func (c *runCommand) addProvider(ctx context.Context, p *process, a *app, serving bool) (err error) {
	a.provider, err = c.provider.build(ctx, p.flags, providerEnv{
		Log: a.log, Domains: a.options.Filter, OwnerID: c.owner.id(), UserAgent: p.userAgent(),
		WritesOwnership: !a.options.NoRegistry && !c.plugin.enabled,
		Serving:         serving, Metrics: a.prometheus, WrapTransport: a.metrics.WrapTransport, Go: a.Go, Getenv: p.providerGetenv(),
	})
	return err
}

// addSource gives the app its source and, if that needs one, the cluster.
func (c *runCommand) addSource(ctx context.Context, p *process, a *app) (err error) {
	if c.source.needsCluster() {
		if a.cluster, err = c.kube.load(p); err != nil {
			return err
		}
		a.cluster.Config.Wrap(a.metrics.WrapTransport)
		c.source.options.RequestTimeout = c.kube.options.Timeout
	}
	cluster := a.cluster
	if cluster != nil && p.deployment != nil {
		// With --watch-all-namespaces=false the controller reads its own namespace, not the user's.
		inPod := *cluster
		inPod.Namespace = p.deployment.namespace
		cluster = &inPod
	}
	a.source, err = c.source.build(ctx, cluster, a.log)
	return err
}

// Go adds a task that runs beside the work of [app.run], and is ended after it.
func (a *app) Go(task func(context.Context) error) { a.tasks = append(a.tasks, task) }

// run runs work and the tasks. A task that fails ends the work.
func (a *app) run(ctx context.Context, work func(context.Context) error) error {
	// The tasks outlast ctx, so that probes answer and reports go out while the work shuts down.
	taskCtx, stopTasks := context.WithCancel(context.WithoutCancel(ctx))
	defer stopTasks()
	group, workCtx := errgroup.WithContext(ctx)
	for _, task := range a.tasks {
		group.Go(func() error { return task(taskCtx) })
	}
	err := work(workCtx)
	stopTasks()
	if taskErr := group.Wait(); taskErr != nil {
		return taskErr
	}
	return err
}
