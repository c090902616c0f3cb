package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hostmaster-dns/hostmaster/test/lab"
)

// suite is one measurement that the command line can name. It has either shared or alone.
type suite struct {
	name, about string
	// shared runs on a cluster that other suites use too: the one named by cluster, or else each one of -source.
	shared  func(*stage, context.Context) error
	cluster string
	// alsoSmall runs it a first time when a tenth of the objects are loaded.
	alsoSmall bool
	// alone loads clusters of its own.
	alone func(settings, context.Context) error
}

// suites returns all of them, in the order in which they run on a cluster.
func suites() []suite {
	return []suite{
		{name: "rfc2136", about: "start, change, CPU and memory with BIND, for each -source (the default)", shared: (*stage).compareOnBIND},
		{name: "webhook", about: "the same for Ingresses, through a plugin", shared: (*stage).compareOnPlugin, cluster: ingresses.source},
		{name: "gateway", about: "a Gateway's address changes under its routes", shared: (*stage).gatewayMoves, cluster: httpRoutes.source},
		{name: "commands", about: "plan, list, explain, wait and the library, for each -source at two sizes", shared: (*stage).commands, alsoSmall: true},
		{name: "mixed", about: "memory in a mixed cluster, unrelated updates, and a headless Service that loses a Pod", shared: (*stage).compareMixed, cluster: mixedCluster},
		{name: "soak", about: "memory during -length of churn in the mixed cluster", shared: (*stage).soak, cluster: mixedCluster},
		{name: "hold", about: "load the cluster of -source, print the flags for it, and wait for Ctrl-C", shared: (*stage).hold},
		{name: "shared", about: "many objects on one host are added and removed", alone: settings.sharedHost},
		{name: "wide", about: "clusters and zones of unusual shapes, at two sizes", alone: settings.wide},
		{name: "tools", about: "a relist, a bulk move, --manifests and --serve-dns, at two sizes", alone: settings.tools},
		{name: "refused", about: "changes beside many names that the provider refuses", alone: settings.refused},
		{name: "notify", about: "a storm of events for notify", alone: settings.notify},
	}
}

func chooseSuites(names []string) ([]suite, error) {
	if len(names) == 0 {
		names = []string{"rfc2136"}
	}
	chosen := slices.DeleteFunc(suites(), func(s suite) bool { return !slices.Contains(names, s.name) })
	for _, name := range names {
		if !slices.ContainsFunc(chosen, func(s suite) bool { return s.name == name }) {
			return nil, fmt.Errorf("there is no suite %q; -help lists them", name)
		}
	}
	return chosen, nil
}

func clusterNames() (names []string) {
	for _, k := range kinds() {
		names = append(names, k.source)
	}
	return append(names, mixedCluster)
}

// runSuites loads each cluster once. A suite that fails does not stop the others.
func (s settings) runSuites(ctx context.Context, chosen []suite) (failures error) {
	for _, source := range s.sources {
		if !slices.Contains(clusterNames(), source) {
			return fmt.Errorf("-source: there is no cluster %q; -help lists them", source)
		}
	}
	for _, cluster := range clusterNames() {
		users := slices.DeleteFunc(slices.Clone(chosen), func(candidate suite) bool { return !s.uses(candidate, cluster) })
		if len(users) > 0 && ctx.Err() == nil {
			failures = errors.Join(failures, s.runOn(ctx, cluster, users))
		}
	}
	s.report.print()
	for _, suite := range chosen {
		if suite.alone == nil || ctx.Err() != nil {
			continue
		}
		fmt.Printf("\n%s, -n %d\n\n", suite.name, s.n)
		if err := suite.alone(s, ctx); err != nil {
			failures = errors.Join(failures, fmt.Errorf("%s: %w", suite.name, err))
		}
	}
	return failures
}

func (s settings) uses(suite suite, cluster string) bool {
	if suite.cluster != "" {
		return suite.cluster == cluster
	}
	return suite.shared != nil && slices.Contains(s.sources, cluster)
}

// runOn loads one cluster, and runs its suites.
func (s settings) runOn(ctx context.Context, cluster string, users []suite) error {
	st, err := s.newStage(ctx)
	if err != nil {
		return err
	}
	defer st.close()
	if cluster == mixedCluster {
		if err := st.loadMixed(ctx); err != nil {
			return err
		}
		return st.runEach(ctx, users)
	}

	k := kindOf(cluster)
	fleet := typicalFleet(k, s.n)
	if err := st.install(ctx, k); err != nil {
		return err
	}
	if err := st.load(ctx, fleet[:s.n/10]); err != nil {
		return err
	}
	failures := st.runEach(ctx, slices.DeleteFunc(slices.Clone(users), func(user suite) bool { return !user.alsoSmall }))
	if err := st.load(ctx, fleet[s.n/10:]); err != nil {
		return errors.Join(failures, err)
	}
	return errors.Join(failures, st.runEach(ctx, users))
}

func (st *stage) runEach(ctx context.Context, suites []suite) (failures error) {
	for _, suite := range suites {
		progress("%s: %s", st.title, suite.name)
		if err := suite.shared(st, ctx); err != nil {
			progress("failed: %v", err)
			failures = errors.Join(failures, fmt.Errorf("%s, %s: %w", suite.name, st.title, err))
		}
	}
	return failures
}

// hold keeps the servers running, so that a controller can be run and profiled by hand.
func (st *stage) hold(ctx context.Context) error {
	if err := st.useBIND(lab.BINDOptions{}); err != nil {
		return err
	}
	fmt.Printf("The cluster is loaded and the zone is empty. Ctrl-C stops the servers. The flags are:\n%s\n", strings.Join(st.flags(), " "))
	<-ctx.Done()
	return nil
}
