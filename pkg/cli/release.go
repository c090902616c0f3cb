package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/hostmaster-dns/hostmaster/pkg/controller"
	"github.com/hostmaster-dns/hostmaster/pkg/plan"
)

// releaseCommand makes the deletions that the guard holds. It needs no Lease, since it writes nothing
// that the leader would: the leader holds these names until they are gone or wanted again.
type releaseCommand struct{ operator }

func (c *releaseCommand) bind(f *flagSet) { c.operator.bind(f.Section("Flags of release")) }

func (c *releaseCommand) run(ctx context.Context, p *process) error {
	a, err := c.assembleWriter(ctx, p)
	if err != nil {
		return err
	}
	policy := a.options.Policy
	if policy == "" && a.options.NoRegistry {
		policy = plan.PolicyUpsertOnly
	}
	if policy != "" && policy != plan.PolicySync {
		return fmt.Errorf("the policy is %s, which deletes nothing; add --policy=sync if the names should go", policy)
	}
	// No deletion of a release is witnessed, so under the shared owner it could make none.
	if owners := a.options.Registry; owners != nil && owners.Shared() {
		return errors.New("without --txt-owner-id the names may be another cluster's, so none can be released; " +
			"if no other cluster writes to the zones, add --txt-owner-id=default")
	}
	return a.run(ctx, func(ctx context.Context) error { return c.release(ctx, p, a) })
}

func (c *releaseCommand) release(ctx context.Context, p *process, a *app) error {
	var reports []controller.Report
	a.collectChanges(&reports)
	failure := a.ask(ctx, p, a.source, func(ctx context.Context, loop *controller.Controller) error {
		return loop.ReleaseDeletions(ctx)
	})
	if failure != nil && len(reports) == 0 {
		return failure
	}
	return errors.Join(failure, c.print(p, &release{DryRun: a.options.DryRun, Deleted: zoneChanges(reports)}))
}

// release is what the command prints.
type release struct {
	DryRun  bool         `json:"dryRun"`
	Deleted []zoneChange `json:"deleted"`
}

func (r *release) writeText(out *page) {
	verb := "Deleted"
	if r.DryRun {
		verb = "Would delete"
	}
	for _, change := range r.Deleted {
		out.line(bold, "%s %s in zone %s", verb, subject(change.Name, change.Resource), zoneTitle(change.Zone, change.ZoneID))
		out.diff("  ", change.Edits)
	}
	out.line(bold, "%s %s.", verb, count(len(r.Deleted), "name"))
}
