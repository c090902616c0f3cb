package cli

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/controller"
	"github.com/hostmaster-dns/hostmaster/pkg/plan"
	"github.com/hostmaster-dns/hostmaster/pkg/provider"
)

// The time between two checks doubles from the first of these to the second. Each check lists the
// objects and a zone, and shares the provider's rate limit with the controller.
const (
	firstCheckInterval = 250 * time.Millisecond
	maxCheckInterval   = 5 * time.Second
)

// waitCommand blocks until the zones hold what an object asks for.
type waitCommand struct {
	operator
	query   string
	timeout time.Duration
}

func (c *waitCommand) bind(f *flagSet) {
	f.app.Arg("NAME", "A DNS name, or KIND/NAMESPACE/NAME for all the names of one object.").StringVar(&c.query)
	s := f.Section("Flags of wait")
	s.Flag("timeout", "How long to wait. 0s checks once.").Default("5m").DurationVar(&c.timeout)
	c.operator.bind(s)
}

func (c *waitCommand) run(ctx context.Context, p *process) error {
	q, err := parseQuery("wait", c.query)
	if err != nil {
		return err
	}
	if q.invalid != nil {
		return fmt.Errorf("%q is not a DNS name: %w", q.text, q.invalid)
	}
	a, err := c.assemble(ctx, p)
	if err != nil {
		return err
	}

	var latest atomic.Pointer[waitResult]
	latest.Store(waitingFor(q, stateUnread, "the objects and the zones have not been read yet"))
	stopProgress := startProgress(p.Stderr, func() string { return "Waiting for " + latest.Load().obstacle() })
	err = a.run(ctx, func(ctx context.Context) error { return c.poll(ctx, a, q, latest.Store) })
	stopProgress()
	if ctx.Err() != nil {
		return errInterrupted
	}
	if err != nil {
		return err
	}

	outcome := latest.Load()
	if err := c.print(p, outcome); err != nil {
		return err
	}
	if !outcome.Published {
		return fmt.Errorf("not published after %s: %s", short(c.timeout), outcome.obstacle())
	}
	return nil
}

// poll checks until all is published or the time is up, and passes on each result.
func (c *waitCommand) poll(ctx context.Context, a *app, q query, checked func(*waitResult)) error {
	if c.timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, c.timeout)
		defer cancel()
	}
	for interval := firstCheckInterval; ; interval = min(2*interval, maxCheckInterval) {
		outcome, err := checkPublished(ctx, a, q)
		if ctx.Err() != nil {
			return nil
		}
		if err != nil {
			// What fails from the start is most likely a wrong setting. What fails later may pass.
			if interval == firstCheckInterval {
				return err
			}
			outcome = waitingFor(q, stateUnread, err.Error())
		}
		checked(outcome)
		if outcome.Published || c.timeout == 0 {
			return nil
		}
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(interval):
		}
	}
}

// checkPublished reads the objects and the zones once.
func checkPublished(ctx context.Context, a *app, q query) (*waitResult, error) {
	outcome := &waitResult{}
	names := []string{q.text}
	resource := ""
	if q.isObject {
		trace, err := q.trace(ctx, a.source)
		if err != nil {
			return nil, err
		}
		if trace == nil {
			return waitingFor(q, stateUnclaimed, q.noSuchObject(a.source)), nil
		}
		resource = trace.Resource
		names = claimedNames(trace.Claim, a.options.RecordTypes)
		for _, v := range objectVerdicts(*trace, names) {
			if v.State != state(controller.ReasonIgnored) {
				outcome.Names = append(outcome.Names, nameVerdict{verdict: v})
			}
		}
	}
	if len(names) == 0 {
		return outcome, nil
	}

	loop, err := controller.New(a.source, zonesAbove{a.provider, names}, a.options)
	if err != nil {
		return nil, err
	}
	inspections, err := loop.Inspect(ctx, names...)
	if err != nil {
		return nil, err
	}
	for i := range inspections {
		outcome.add(&inspections[i], resource)
	}
	outcome.conclude()
	return outcome, nil
}

// zonesAbove is a provider with only the zones at or above some names, so that no others are listed.
type zonesAbove struct {
	provider provider.Provider
	names    []string
}

func (z zonesAbove) Zones(ctx context.Context) ([]provider.Zone, error) {
	zones, err := z.provider.Zones(ctx)
	return slices.DeleteFunc(slices.Clone(zones), func(zone provider.Zone) bool {
		apex := zone.Info().Name
		return apex != "" && !slices.ContainsFunc(z.names, func(name string) bool { return endpoint.InDomain(name, apex) })
	}), err
}

// waitResult is the outcome of one check.
type waitResult struct {
	Published bool          `json:"published"`
	Names     []nameVerdict `json:"names"`
}

// nameVerdict is a verdict on one name or, without a Name, on a whole object.
type nameVerdict struct {
	Name string `json:"name,omitempty"`
	verdict
}

func waitingFor(q query, s state, message string) *waitResult {
	v := nameVerdict{verdict: verdict{State: s, Message: message}}
	if q.isObject {
		v.Resource = q.text
	} else {
		v.Name = q.text
	}
	return &waitResult{Names: []nameVerdict{v}}
}

// add judges a name in each of its zones, for one resource or, if that is empty, for every claimant.
func (r *waitResult) add(name *controller.Inspection, resource string) {
	claimants := slices.DeleteFunc(slices.Clone(name.Claimants), func(claimant plan.Claimant) bool {
		return resource != "" && claimant.Resource != resource
	})
	for _, claimant := range claimants {
		for _, zone := range zonesOrNil(name) {
			// An object has a claimant for each family, and one line for all of them will do.
			if v := (nameVerdict{name.Name, judge(name, zone, claimant)}); len(r.Names) == 0 || r.Names[len(r.Names)-1] != v {
				r.Names = append(r.Names, v)
			}
		}
	}
	if len(claimants) > 0 {
		return
	}
	v := verdict{State: stateUnclaimed, Resource: resource, Message: `nothing that passes the filters asks for the name; see "hostmaster explain"`}
	if !name.Admitted {
		v.State = stateFiltered
		v.Message = outsideDomainFilter
	}
	r.Names = append(r.Names, nameVerdict{name.Name, v})
}

// conclude sets Published. A name outside the domain filter is another controller's business, so it
// stands in the way only if there is no other.
func (r *waitResult) conclude() {
	for _, v := range r.Names {
		if v.State != statePublished && v.State != stateFiltered {
			r.Published = false
			return
		}
		r.Published = r.Published || v.State == statePublished
	}
}

// obstacle describes the first thing that is waited for.
func (r *waitResult) obstacle() string {
	for _, v := range r.Names {
		if v.State != statePublished && v.State != stateFiltered {
			return v.String()
		}
	}
	return r.Names[0].String()
}

func (v nameVerdict) String() string {
	return fmt.Sprintf("%s: %s: %s", subject(v.Name, v.Resource), v.State, v.Message)
}

func (r *waitResult) writeText(out *page) {
	for _, v := range r.Names {
		out.line(v.State.look(), "%s", v)
	}
}
