package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/controller"
	"github.com/hostmaster-dns/hostmaster/pkg/plan"
	"github.com/hostmaster-dns/hostmaster/source"
)

// explainCommand follows a name from the Ingresses that mention it to the zones that hold it.
type explainCommand struct {
	operator
	query string
}

func (c *explainCommand) bind(f *flagSet) {
	f.app.Arg("NAME", "A DNS name, or namespace/ingress for all the names of one Ingress.").StringVar(&c.query)
	c.operator.bind(f.Section("Flags of explain"))
}

func (c *explainCommand) run(ctx context.Context, p *process) error {
	query, err := parseQuery(c.query)
	if err != nil {
		return err
	}
	a, err := c.assemble(ctx, p)
	if err != nil {
		return err
	}
	var (
		traces      []source.Trace
		inspections []controller.Inspection
	)
	err = a.ask(ctx, p, a.source, func(ctx context.Context, loop *controller.Controller) (err error) {
		traces, inspections, err = query.follow(ctx, a.source, loop)
		return err
	})
	if err != nil {
		return err
	}

	out, about := c.page(p), ""
	if query.isIngress {
		if len(traces) == 0 {
			return fmt.Errorf("there is no Ingress %s, or none that these credentials may list", query.text)
		}
		about = traces[0].Resource
		out.ingress(traces[0])
	} else {
		out.mentions(query.text, traces)
	}
	history := newHistory(a.cluster)
	for _, inspection := range inspections {
		if query.isIngress {
			out.line(plain, "")
			out.line(bold, "%s", inspection.Name)
			out.rivals(inspection, about)
		}
		out.zones(inspection, c.flags.owner.id(), a.options.NoRegistry)
		out.verdict(inspection, about, len(traces) > 0)
		history.write(ctx, out, inspection)
	}
	_, err = io.WriteString(p.Stdout, out.String())
	return err
}

// query is what explain is asked about.
type query struct {
	text      string
	isIngress bool
}

func parseQuery(text string) (query, error) {
	text = strings.TrimSpace(text)
	if _, rest, isURL := strings.Cut(text, "://"); isURL {
		text, _, _ = strings.Cut(rest, "/")
		text, _, _ = strings.Cut(text, ":")
	}
	switch {
	case text == "":
		return query{}, errors.New("name what to explain: hostmaster explain NAME FLAGS, or hostmaster explain NAMESPACE/INGRESS FLAGS")
	case strings.Contains(text, "/"):
		return query{text, true}, nil
	}
	// A name that is not valid is still looked for, since an Ingress that has it gets a reason.
	if name, err := endpoint.ParseName(text); err == nil {
		text = name
	}
	return query{text, false}, nil
}

// follow traces the Ingresses that the query is about, and inspects its valid names. Each of the two
// lists the cluster, since the controller's listing lacks what the filters leave out.
func (q query) follow(ctx context.Context, from *source.Ingresses, loop *controller.Controller) (traces []source.Trace, inspections []controller.Inspection, err error) {
	if _, invalid := endpoint.ParseName(q.text); !q.isIngress && invalid == nil {
		group, ctx := errgroup.WithContext(ctx)
		group.Go(func() (err error) { traces, err = from.Explain(ctx, q.text); return err })
		group.Go(func() (err error) { inspections, err = loop.Inspect(ctx, q.text); return err })
		err = group.Wait()
		return traces, inspections, err
	}
	traces, err = from.Explain(ctx, q.text)
	if q.isIngress && len(traces) > 0 && traces[0].Claim != nil && len(traces[0].Claim.Names) > 0 {
		inspections, err = loop.Inspect(ctx, traces[0].Claim.Names...)
	}
	return traces, inspections, err
}

// mentions shows how each Ingress that mentions name was read.
func (out *page) mentions(name string, traces []source.Trace) {
	out.line(bold, "%s", name)
	for _, trace := range traces {
		out.line(plain, "  %s", trace.Resource)
		out.trace(trace, "    ", func(host source.Item) bool { return strings.EqualFold(host.Value, name) })
	}
	if len(traces) == 0 {
		out.line(plain, "  No Ingress mentions it.")
	}
	if _, err := endpoint.ParseName(name); err != nil {
		out.line(yellow, "  Verdict: %s: it is not a DNS name: %v", plan.ReasonInvalidName, err)
	}
}

// ingress shows how one Ingress was read, and the verdict if that leaves no name to follow.
func (out *page) ingress(trace source.Trace) {
	out.line(bold, "%s", trace.Resource)
	out.trace(trace, "  ", func(source.Item) bool { return true })
	if trace.Claim != nil {
		for _, warning := range trace.Claim.Warnings {
			reason := controller.ReasonIgnored
			if warning.Name != "" {
				reason = plan.ReasonInvalidName
			}
			out.line(yellow, "  %s: %s", reason, warning.Message)
		}
	}
	switch {
	case trace.Claim != nil && len(trace.Claim.Names) > 0:
	case trace.Claim != nil && trace.Claim.Problem != "":
		out.line(yellow, "  Verdict: %s: %s", controller.ReasonInvalid, trace.Claim.Problem)
	case len(trace.Hosts) == 0 && trace.Dropped == "":
		out.line(yellow, "  Verdict: Unclaimed: it has no names; give it a rule with a host, or the hostname annotation")
	default:
		out.line(yellow, "  Verdict: Filtered: it asks for no name, as shown above")
	}
}

func (out *page) trace(trace source.Trace, indent string, show func(source.Item) bool) {
	item := func(kind string, item source.Item) {
		if item.Dropped == "" {
			out.line(plain, "%s%-8s%s, from %s", indent, kind, item.Value, item.Field)
		} else {
			out.line(yellow, "%s%-8s%s, from %s, is left out: %s", indent, kind, item.Value, item.Field, item.Dropped)
		}
	}
	for _, host := range trace.Hosts {
		if show(host) {
			item("name", host)
		}
	}
	for _, target := range trace.Targets {
		item("target", target)
	}
	if len(trace.Targets) == 0 {
		out.line(plain, "%s%-8snone", indent, "target")
	}
	if trace.Dropped != "" {
		out.line(yellow, "%sThe whole Ingress is left out: %s", indent, trace.Dropped)
	}
}

func (out *page) rivals(inspection controller.Inspection, resource string) {
	for _, claimant := range inspection.Claimants {
		if claimant.Resource != resource {
			out.line(plain, "  %s claims it too, with targets [%s]", claimant.Resource, strings.Join(claimant.Targets, ", "))
		}
	}
}

func (out *page) zones(inspection controller.Inspection, owner string, noRegistry bool) {
	for _, zone := range inspection.Zones {
		out.line(plain, "  Zone %s", zoneTitle(zone.Zone, zone.ZoneID))
		if hasReason(zone.Problems, controller.ReasonZoneUnavailable) && len(zone.Records) == 0 {
			continue
		}
		for _, record := range zone.Records {
			out.line(plain, "    holds   %s", &record)
		}
		if len(zone.Records) == 0 {
			out.line(plain, "    holds   nothing at this name")
		}
		for _, mark := range zone.Ownership {
			whose := "not us"
			if mark.Owner == owner {
				whose = "us"
			}
			out.line(plain, "    owner   %q (%s), by the TXT record at %s%s", mark.Owner, whose, mark.Name, parenthesis(mark.Resource))
		}
		if len(zone.Ownership) == 0 && !noRegistry {
			out.line(plain, "    owner   none")
		}
		if zone.Holder != "" {
			out.line(plain, "    goes to %s", zone.Holder)
		}
		out.diff("    ", zone.Change)
	}
}

func hasReason(problems []plan.Problem, reason plan.Reason) bool {
	return slices.ContainsFunc(problems, func(p plan.Problem) bool { return p.Reason == reason })
}

// verdict says how the name stands for the object that it is about or, if that is empty, for all.
func (out *page) verdict(inspection controller.Inspection, about string, mentioned bool) {
	say := func(look style, word any, text string) { out.line(look, "  Verdict: %s: %s", word, text) }
	if !inspection.Admitted {
		say(yellow, "Filtered", "the name is outside --domain-filter or --regex-domain-filter, or within an exclusion")
		return
	}
	problems := slices.Clone(inspection.Problems)
	for _, zone := range inspection.Zones {
		problems = append(problems, zone.Problems...)
		party := cmp.Or(about, zone.Holder)
		troubled := slices.ContainsFunc(slices.Concat(inspection.Problems, zone.Problems), func(p plan.Problem) bool {
			return p.Resource == party && p.Reason != controller.ReasonIgnored || p.Resource == "" || isHeld(p)
		})
		switch where := "zone " + zoneTitle(zone.Zone, zone.ZoneID); {
		case len(zone.Change.Edits) > 0 && !troubled:
			say(yellow, "Pending", fmt.Sprintf("the controller has yet to write the change above (%s) to %s", actionOf(zone.Change), where))
		case zone.Holder != "" && len(zone.Records) > 0 && !troubled:
			say(green, "Published", where+" holds what "+party+" asks for")
		}
	}
	for _, problem := range problems {
		switch {
		case problem.Resource == "" || problem.Resource == about:
			say(yellow, problem.Reason, problem.Text())
		case about == "":
			say(yellow, problem.Reason, "for "+problem.Resource+", "+problem.Text())
		}
	}
	switch {
	case len(inspection.Claimants) > 0:
	case mentioned:
		say(yellow, "Filtered", "each Ingress that mentions the name is left out, as shown above")
	default:
		say(yellow, "Unclaimed", "no Ingress asks for the name")
	}
}
