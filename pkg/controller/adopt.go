package controller

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/hostmaster-dns/hostmaster/pkg/controller/internal/writer"
	"github.com/hostmaster-dns/hostmaster/pkg/controller/internal/zone"
	"github.com/hostmaster-dns/hostmaster/pkg/plan"
)

// Adopt writes our ownership records for the existing records of canonical names that are wanted,
// and changes nothing else. A name that has another owner is taken only if that is fromOwner. The
// error names each name that is not ours afterwards.
func (c *Controller) Adopt(ctx context.Context, fromOwner string, names ...string) error {
	only := map[string]bool{}
	for _, name := range names {
		only[name] = true
	}
	l, err := c.adopt(ctx, fromOwner, only)
	if err != nil {
		return err
	}
	var errs []error
	for _, in := range l.inspect(ctx, names) {
		if why := l.whyNotAdopted(in); why != "" {
			errs = append(errs, fmt.Errorf("%s was not adopted: %s", in.Name, why))
		}
	}
	return errors.Join(errs...)
}

// AdoptAll is [Controller.Adopt] for every name that is wanted. It passes over the names that have no
// record, or another owner than fromOwner. It returns an error if something could not be read or written.
func (c *Controller) AdoptAll(ctx context.Context, fromOwner string) error {
	l, err := c.adopt(ctx, fromOwner, nil)
	if err != nil {
		return err
	}
	return l.failures()
}

func (c *Controller) adopt(ctx context.Context, fromOwner string, only map[string]bool) (*loop, error) {
	if c.options.NoRegistry {
		return nil, errors.New("without a registry there are no ownership records to write")
	}
	l, err := c.work(ctx, job{singlePass: true, dryRun: writer.Simulated, adopt: true, adoptFrom: fromOwner, onlyNames: only})
	if err != nil {
		return nil, err
	}
	return l, l.discovery.status().outage.Err
}

// whyNotAdopted returns why a name is not ours after an adoption, or "" if it is.
func (l *loop) whyNotAdopted(in Inspection) string {
	switch {
	case !in.Admitted:
		return "it is outside the domain filter"
	case !slices.ContainsFunc(in.Claimants, func(c plan.Claimant) bool { return c.Standing == plan.Active }):
		return "no object with an address wants it"
	case len(in.Zones) == 0:
		return "the provider has no zone for it"
	}
	for _, found := range in.Zones {
		for _, problem := range found.Problems {
			// These are about other objects that claim the name too.
			if problem.Reason != plan.ReasonNameTaken && problem.Reason != plan.ReasonNoAddress {
				return problem.Text()
			}
		}
	}
	if !slices.ContainsFunc(l.table.Layout().Serving(in.Name), func(z *zone.Zone) bool { return len(z.Owned(in.Name)) > 0 }) {
		return "it has no record to adopt; run publishes it"
	}
	return ""
}
