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

// rig is the parts that run's flags describe, checked and built but not yet started.
type rig struct {
	log *logrus.Logger
	// cluster is nil if nothing needs one.
	cluster  *kube.Cluster
	source   *source.Ingresses
	provider provider.Provider
	options  controller.Options
	metrics  *prometheus.Registry
	series   *metrics.Metrics
	tasks    []func(context.Context) error
}

// assemble builds the rig. serving says that the process stays up.
func (c *runCommand) assemble(ctx context.Context, p *process, serving bool) (r *rig, err error) {
	if err := c.source.check(c.owner.id()); err != nil {
		return nil, err
	}
	if r, err = c.assembleProvider(ctx, p, serving); err != nil {
		return nil, err
	}
	return r, c.assembleSource(p, r)
}

// assembleSource adds the cluster and the source to the rig.
func (c *runCommand) assembleSource(p *process, r *rig) (err error) {
	if c.source.needsCluster() {
		if r.cluster, err = c.kube.load(p); err != nil {
			return err
		}
		r.cluster.Config.Wrap(r.series.WrapTransport)
		c.source.options.RequestTimeout = c.kube.options.Timeout
	}
	r.source, err = c.source.build(r.cluster, r.log)
	return err
}

// newRig builds what needs neither a source nor a provider.
func (c *runCommand) newRig(p *process) (r *rig, err error) {
	if err := p.flags.Section(sectionCompat).refusal(); err != nil {
		return nil, err
	}
	r = &rig{metrics: prometheus.NewRegistry()}
	r.series = metrics.New(r.metrics, metrics.Options{Version: p.Version, OwnerID: c.owner.id(), Webhook: c.provider.name == "webhook"})
	if r.log, err = c.log.logger(p); err != nil {
		return nil, err
	}
	if r.options, err = c.loop.build(r.log); err != nil {
		return nil, err
	}
	return r, c.owner.apply(&r.options)
}

// assembleProvider builds all of the rig but its cluster and source.
func (c *runCommand) assembleProvider(ctx context.Context, p *process, serving bool) (r *rig, err error) {
	if r, err = c.newRig(p); err != nil {
		return nil, err
	}
	r.provider, err = c.provider.build(ctx, p.flags, providerEnv{
		Log: r.log, Domains: r.options.Filter, OwnerID: c.owner.id(), UserAgent: p.userAgent(),
		Serving: serving, Metrics: r.metrics, WrapTransport: r.series.WrapTransport, Go: r.Go, Getenv: p.Getenv,
	})
	return r, err
}

// Go adds a task that runs beside the work of [rig.do], and is ended after it.
func (r *rig) Go(task func(context.Context) error) { r.tasks = append(r.tasks, task) }

// do runs work and the tasks. A task that fails ends the work.
func (r *rig) do(ctx context.Context, work func(context.Context) error) error {
	tasks, stopTasks := context.WithCancel(context.WithoutCancel(ctx))
	defer stopTasks()
	group, ctx := errgroup.WithContext(ctx)
	for _, task := range r.tasks {
		group.Go(func() error { return task(tasks) })
	}
	err := work(ctx)
	stopTasks()
	if taskErr := group.Wait(); taskErr != nil {
		return taskErr
	}
	return err
}
