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

// app is the parts that run's flags describe, checked and built but not yet started.
type app struct {
	log *logrus.Logger
	// cluster is nil if nothing needs one.
	cluster    *kube.Cluster
	source     *source.Ingresses
	provider   provider.Provider
	options    controller.Options
	prometheus *prometheus.Registry
	metrics    *metrics.Metrics
	tasks      []func(context.Context) error
}

// assemble builds the app. serving says that the process stays up.
func (c *runCommand) assemble(ctx context.Context, p *process, serving bool) (a *app, err error) {
	if err := c.source.check(c.owner.id()); err != nil {
		return nil, err
	}
	if a, err = c.assembleProvider(ctx, p, serving); err != nil {
		return nil, err
	}
	return a, c.assembleSource(p, a)
}

// assembleSource adds the cluster and the source to the app.
func (c *runCommand) assembleSource(p *process, a *app) (err error) {
	if c.source.needsCluster() {
		if a.cluster, err = c.kube.load(p); err != nil {
			return err
		}
		a.cluster.Config.Wrap(a.metrics.WrapTransport)
		c.source.options.RequestTimeout = c.kube.options.Timeout
	}
	a.source, err = c.source.build(a.cluster, a.log)
	return err
}

// newApp builds what needs neither a source nor a provider.
func (c *runCommand) newApp(p *process) (a *app, err error) {
	if err := p.flags.Section(sectionCompat).refusal(); err != nil {
		return nil, err
	}
	a = &app{prometheus: prometheus.NewRegistry()}
	a.metrics = metrics.New(a.prometheus, metrics.Options{Version: p.Version, OwnerID: c.owner.id(), Webhook: c.provider.name == "webhook"})
	if a.log, err = c.log.logger(p); err != nil {
		return nil, err
	}
	if a.options, err = c.loop.build(a.log); err != nil {
		return nil, err
	}
	return a, c.owner.apply(&a.options)
}

// assembleProvider builds all of the app but its cluster and source.
func (c *runCommand) assembleProvider(ctx context.Context, p *process, serving bool) (a *app, err error) {
	if a, err = c.newApp(p); err != nil {
		return nil, err
	}
	a.provider, err = c.provider.build(ctx, p.flags, providerEnv{
		Log: a.log, Domains: a.options.Filter, OwnerID: c.owner.id(), UserAgent: p.userAgent(),
		Serving: serving, Metrics: a.prometheus, WrapTransport: a.metrics.WrapTransport, Go: a.Go, Getenv: p.Getenv,
	})
	return a, err
}

// Go adds a task that runs beside the work of [app.run], and is ended after it.
func (a *app) Go(task func(context.Context) error) { a.tasks = append(a.tasks, task) }

// do runs work and the tasks. A task that fails ends the work.
func (a *app) run(ctx context.Context, work func(context.Context) error) error {
	tasks, stopTasks := context.WithCancel(context.WithoutCancel(ctx))
	defer stopTasks()
	group, ctx := errgroup.WithContext(ctx)
	for _, task := range a.tasks {
		group.Go(func() error { return task(tasks) })
	}
	err := work(ctx)
	stopTasks()
	if taskErr := group.Wait(); taskErr != nil {
		return taskErr
	}
	return err
}
