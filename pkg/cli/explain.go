package cli

import (
	"context"
	"errors"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/controller"
	"github.com/hostmaster-dns/hostmaster/source"
)

// explainCommand follows a name from the objects that mention it to the zones that hold it.
type explainCommand struct {
	operator
	query string
}

func (c *explainCommand) bind(f *flagSet) {
	f.app.Arg("NAME", "A DNS name, a URL, or KIND/NAMESPACE/NAME for all the names of one object.").StringVar(&c.query)
	c.operator.bind(f.Section("Flags of explain"))
}

func (c *explainCommand) run(ctx context.Context, p *process) error {
	q, err := parseQuery("explain", c.query)
	if err != nil {
		return err
	}
	a, err := c.assemble(ctx, p)
	if err != nil {
		return err
	}
	return a.run(ctx, func(ctx context.Context) error { return c.explain(ctx, p, a, q) })
}

func (c *explainCommand) explain(ctx context.Context, p *process, a *app, q query) error {
	a.options.AssumeAddresses = true
	e := &explainer{app: a, owner: c.flags.owner.id(), history: newHistory(a.cluster), listings: map[string][]string{}}
	var answer *explanation
	err := a.ask(ctx, p, a.source, func(ctx context.Context, loop *controller.Controller) (err error) {
		if q.isObject {
			answer, err = e.explainObject(ctx, loop, q)
		} else {
			answer, err = e.explainName(ctx, loop, q)
		}
		if err == nil {
			answer.addUnreadKinds(loop.Problems())
		}
		return err
	})
	if err != nil {
		return err
	}
	return c.print(p, answer)
}

// explainer gathers an [explanation]. It lists the objects itself as well as through the controller,
// since the controller does not see those that the filters leave out.
type explainer struct {
	app     *app
	owner   string
	history *history
	// inspected has the names that are explained, and the wildcards that could answer for them.
	inspected map[string]*controller.Inspection
	// listings has the names in a zone, by its ID, once a wildcard has called for them.
	listings map[string][]string
}

func (e *explainer) explainObject(ctx context.Context, loop *controller.Controller, q query) (*explanation, error) {
	found, err := q.trace(ctx, e.app.source)
	if err != nil {
		return nil, err
	}
	if found == nil {
		return nil, errors.New(q.noSuchObject(e.app.source))
	}
	trace := *found
	object := newExplainedObject(trace, func(source.Item) bool { return true })
	names := claimedNames(trace.Claim, e.app.options.RecordTypes)
	object.Verdicts = objectVerdicts(trace, names)
	answer := &explanation{Objects: []explainedObject{object}, Names: []explainedName{}, query: q}

	if len(names) == 0 {
		return answer, nil
	}
	if err := e.inspect(ctx, loop, names); err != nil {
		return nil, err
	}
	for _, name := range names {
		explained, err := e.describe(ctx, e.inspected[name], trace.Resource, true)
		if err != nil {
			return nil, err
		}
		answer.Names = append(answer.Names, explained)
	}
	return answer, nil
}

// explainName also looks for a name that is not valid, since an object that has it gets a reason.
func (e *explainer) explainName(ctx context.Context, loop *controller.Controller, q query) (*explanation, error) {
	var traces []source.Trace
	group, groupCtx := errgroup.WithContext(ctx)
	group.Go(func() (err error) {
		traces, err = e.app.source.Explain(groupCtx, q.text)
		return err
	})
	if q.invalid == nil {
		group.Go(func() error { return e.inspect(groupCtx, loop, []string{q.text}) })
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}

	answer := &explanation{Objects: []explainedObject{}, query: q, kinds: e.app.source.Kinds()}
	isAskedAbout := func(host source.Item) bool { return strings.EqualFold(host.Value, q.text) }
	for _, trace := range traces {
		answer.Objects = append(answer.Objects, newExplainedObject(trace, isAskedAbout))
	}
	if q.invalid != nil {
		answer.Names = []explainedName{invalidName(q)}
		return answer, nil
	}
	explained, err := e.describe(ctx, e.inspected[q.text], "", len(traces) > 0)
	answer.Names = []explainedName{explained}
	return answer, err
}

// inspect fills e.inspected.
func (e *explainer) inspect(ctx context.Context, loop *controller.Controller, names []string) error {
	all := slices.Clone(names)
	for _, name := range names {
		all = append(all, wildcardsAbove(name)...)
	}
	slices.Sort(all)
	inspections, err := loop.Inspect(ctx, slices.Compact(all)...)
	e.inspected = map[string]*controller.Inspection{}
	for i := range inspections {
		e.inspected[inspections[i].Name] = &inspections[i]
	}
	return err
}

// describe explains a name for one resource or, if that is empty, for all. mentioned says that some
// object has the name, whether the filters pass it or not.
func (e *explainer) describe(ctx context.Context, name *controller.Inspection, resource string, mentioned bool) (explainedName, error) {
	explained := explainedName{Name: name.Name, Zones: []explainedZone{}, Verdicts: nameVerdicts(name, resource, mentioned)}
	families := map[endpoint.Family]bool{}
	for _, claimant := range name.Claimants {
		if claimant.Resource == resource {
			families[claimant.Family] = true
		}
	}
	for _, claimant := range name.Claimants {
		// An object that has the name's addresses is no rival of one that has its MX records.
		if claimant.Resource != resource && families[claimant.Family] {
			explained.Rivals = append(explained.Rivals, rival{Resource: claimant.Resource, Targets: claimant.Targets})
		}
	}
	for i := range name.Zones {
		zone := newExplainedZone(&name.Zones[i], e.owner, !e.app.options.NoRegistry)
		if len(zone.Records) == 0 && !zone.unread {
			var err error
			if zone.Wildcard, err = e.findWildcard(ctx, name.Name, zone.ID); err != nil {
				return explained, err
			}
		}
		explained.Zones = append(explained.Zones, zone)
	}
	explained.Reported, explained.eventsErr = e.history.latest(ctx, name)
	return explained, nil
}
