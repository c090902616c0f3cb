package cli

import (
	"context"
	"errors"

	"github.com/sirupsen/logrus"

	"github.com/hostmaster-dns/hostmaster/pkg/internal/probes"
)

// The sections of run's help. Those of the providers follow.
const (
	sectionCommon    = "Common"
	sectionObjects   = "Objects and their names"
	sectionTargets   = "Targets and TTLs"
	sectionNames     = "Zones and record types"
	sectionOwnership = "Ownership"
	sectionPace      = "Timing and deletion"
	sectionCluster   = "Cluster"
	sectionFailover  = "Failover"
	sectionServing   = "Serving others"
	sectionObserve   = "Logs, probes and metrics"
)

// runCommand is the DNS controller.
type runCommand struct {
	provider  providerChoice
	loop      loopFlags
	owner     ownerFlags
	source    sourceFlags
	kube      kubeFlags
	leader    leaderFlags
	log       logFlags
	probes    probeFlags
	reports   reportFlags
	plugin    pluginFlags
	connector connectorFlags
	once      bool
}

func (c *runCommand) bind(f *flagSet) {
	f.envPrefix = "EXTERNAL_DNS_"
	for _, title := range []string{
		sectionCommon, sectionObjects, sectionTargets, sectionNames, sectionOwnership,
		sectionPace, sectionCluster, sectionFailover, sectionObserve,
	} {
		f.Section(title)
	}
	c.provider.bind(f)
	c.owner.bind(f)
	c.loop.bind(f)
	f.Section(sectionCommon).Flag("once", "Sync once and exit. The status is 1 if a read or a write failed, or deletions were held.").BoolVar(&c.once)
	c.source.bind(f)
	c.kube.bind(f.Section(sectionCluster))
	c.leader.bind(f.Section(sectionFailover))
	c.log.bind(f.Section(sectionObserve), "text")
	c.probes.bind(f.Section(sectionObserve))
	c.reports.bind(f.Section(sectionObserve))
	c.plugin.bind(f.Section(sectionServing))
	c.connector.bind(f.Section(sectionServing))
	bindCompat(f)
}

func (c *runCommand) run(ctx context.Context, p *process) error {
	if c.connector.address != "" && (c.once || c.plugin.enabled) {
		return errors.New("--serve-connector cannot be used with --once or --webhook-server")
	}
	if c.plugin.enabled {
		return c.servePlugin(ctx, p)
	}
	endpoints, err := c.probes.options(p.flags)
	if err != nil {
		return err
	}
	if c.connector.address != "" && c.provider.name == "" {
		return c.runConnectorAlone(ctx, p, endpoints)
	}
	return c.runController(ctx, p, endpoints)
}

// runController publishes the source's records, once or until ctx ends.
func (c *runCommand) runController(ctx context.Context, p *process, endpoints probes.Options) error {
	a, err := c.assemble(ctx, p, !c.once)
	if err != nil {
		return err
	}
	// ExternalDNS would add the two lists up.
	for _, flag := range p.flags.replacedLists {
		a.log.Warnf("--%s on the command line replaces its values in the @FILE", flag)
	}
	if c.connector.address != "" {
		a.Go(func(ctx context.Context) error { return c.connector.serve(ctx, a) })
	}
	elector, err := c.elect(p, a)
	if err != nil {
		return err
	}
	status, err := c.newStatusWriter(a)
	if err != nil {
		return err
	}
	loop, err := c.reports.newLoop(p, a)
	if err != nil {
		return err
	}

	work := loop.Run
	if c.once {
		work = func(ctx context.Context) error {
			if err := awaitLead(ctx, elector); err != nil {
				return err
			}
			if status != nil {
				defer status.Flush(ctx)
			}
			return loop.Once(ctx)
		}
	} else {
		if status != nil {
			a.Go(func(ctx context.Context) error {
				status.Run(ctx, loop.RepeatVerdicts)
				return nil
			})
		}
		endpoints.Live = loop.Healthy
		endpoints.Ready = loop.Ready
		a.serveProbes(endpoints)
		a.log.WithFields(logrus.Fields{"version": p.Version, "provider": c.provider.name, "owner": c.owner.id()}).Info("Starting")
		stopAnnouncing := context.AfterFunc(ctx, func() { a.log.Info("Shutting down") })
		defer stopAnnouncing()
	}
	return a.run(ctx, func(ctx context.Context) error { return lead(ctx, elector, work) })
}
