package cli

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"regexp"
	"slices"

	"github.com/hostmaster-dns/hostmaster/pkg/internal/leader"
)

// elect returns nil if there is no election. A dry run takes no part in one: as the leader it would
// keep the replicas that do write from their work.
func (c *runCommand) elect(p *process, a *app) (elector *leader.Elector, err error) {
	if !c.leader.enabled || a.options.DryRun {
		return nil, nil
	}
	cluster := a.cluster
	if cluster == nil {
		if cluster, err = c.kube.load(p); err != nil {
			return nil, fmt.Errorf("--enable-leader-election: %w", err)
		}
	}
	if elector, err = c.leader.elector(cluster, leaseName(p.flags, cluster.Account()), a.log); err != nil {
		return nil, err
	}
	a.options.Lease = elector
	return elector, nil
}

// awaitLead returns once this replica leads, and at once if there is no election.
func awaitLead(ctx context.Context, elector *leader.Elector) error {
	for elector != nil && !elector.Leading() {
		select {
		case <-ctx.Done():
			return fmt.Errorf("stopped while waiting for the lease: %w", ctx.Err())
		case <-elector.Changed():
		}
	}
	return nil
}

// leaseName is a digest of the flags that decide which records go where, so a Deployment keeps its
// Lease when its timing, logs or secrets change. The service account is in the digest too, to tell
// apart Deployments that differ only in a sidecar or a cloud identity.
func leaseName(f *flagSet, account string) string {
	values := maps.Clone(f.values)
	for _, title := range []string{sectionPace, sectionCluster, sectionFailover, sectionObserve} {
		for _, flag := range f.Section(title).flags {
			delete(values, flag.Model().Name)
		}
	}
	// A change to this pattern renames Leases, so that an old and a new version would both lead.
	unrelated := regexp.MustCompile(`^(once|serve-dns)$|secret|password|-(api|aes)-?key$`)
	digest := sha256.New()
	fmt.Fprintln(digest, account)
	for _, name := range slices.Sorted(maps.Keys(values)) {
		given := slices.Sorted(slices.Values(values[name]))
		if !unrelated.MatchString(name) && !slices.Equal(given, f.app.GetFlag(name).Model().Default) {
			fmt.Fprintf(digest, "%s=%q\n", name, given)
		}
	}
	return fmt.Sprintf("hostmaster-%x", digest.Sum(nil)[:5])
}
