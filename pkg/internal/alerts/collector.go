package alerts

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/hostmaster-dns/hostmaster/pkg/controller"
	"github.com/hostmaster-dns/hostmaster/pkg/notify/event"
)

const (
	// Reports are gathered until none has come for quietTime, or for gatherTime in all.
	quietTime  = time.Second
	gatherTime = 10 * time.Second
	// A collector may send burst events at once, and then one per eventInterval. If it has sent more, it
	// waits for up to maxWait, so that a slow bulk change is summarized too.
	burst         = 20
	eventInterval = 5 * time.Second
	maxWait       = 5 * time.Minute

	// examples is how many reports of one group are sent one by one, or quoted in its summary.
	examples = 5
	// maxNames bounds the objects that a summary lists, and maxLine each report's text.
	maxNames = 10_000
	maxLine  = 2000
)

// collector gathers reports in groups. The reports of a group have the same kind, namespace and reason.
type collector struct {
	groups      map[groupKey]*group
	reports     int
	first, last time.Time
	// singles are the resources whose reports may go out one by one.
	singles map[string]bool
	// beforeProblem means that one of those has since had a problem, so this collector must be sent first.
	beforeProblem bool
	// spentUntil is the rate limit. Each event that is sent moves it on by eventInterval.
	spentUntil time.Time
}

type groupKey struct{ apiVersion, kind, namespace, reason string }

type group struct {
	// first are the events of the first few reports.
	first []numbered
	names map[string]bool
	// reports counts all of them, and last is the position of the latest among the collector's reports.
	reports, last int
}

type numbered struct {
	event.Event
	number int
}

func (c *collector) add(report *controller.Report, object event.Object, now time.Time) {
	if c.reports == 0 {
		c.groups = map[groupKey]*group{}
		c.singles = map[string]bool{}
		c.first = now
	}
	c.reports++
	c.last = now

	key := groupKey{object.APIVersion, object.Kind, object.Namespace, reason(report)}
	g := c.groups[key]
	if g == nil {
		g = &group{names: map[string]bool{}}
		c.groups[key] = g
	}
	g.reports++
	g.last = c.reports
	if len(g.names) < maxNames {
		g.names[object.Name] = true
	}
	if len(g.first) < examples {
		g.first = append(g.first, numbered{newEvent(report, object, now), c.reports})
		c.singles[report.Resource] = true
	}
}

func reason(report *controller.Report) string {
	switch report.Outcome {
	case controller.OutcomeProblem:
		return string(report.Problem.Reason)
	case controller.OutcomeCleared:
		return "Recovered"
	}
	return strings.ToUpper(string(report.Outcome[:1])) + string(report.Outcome[1:])
}

// newEvent uses the report's message and never the problem's detail, because a tenant's Alert gets the event.
func newEvent(report *controller.Report, object event.Object, now time.Time) event.Event {
	e := event.Event{
		InvolvedObject: object, Severity: event.Info, Timestamp: now.UTC(), Reason: reason(report), ReportingController: "hostmaster",
		Message: fmt.Sprintf("%.*s", maxLine, report.Message()), Metadata: map[string]string{},
	}
	if report.Outcome == controller.OutcomeProblem {
		e.Severity = event.Error
	}
	// Without a token, a problem that comes back would be taken for a repeat.
	for key, value := range map[string]string{event.TokenKey: rand.Text(), "host": report.Name, "zone": report.Zone} {
		if value != "" {
			e.Metadata[object.MetadataKey(key)] = fmt.Sprintf("%.*s", maxLine, value)
		}
	}
	return e
}

func (c *collector) due(now time.Time) bool {
	return c.reports > 0 && (now.Sub(c.last) >= quietTime || now.Sub(c.first) >= gatherTime) && c.spentUntil.Sub(now) < burst*eventInterval
}

// flush empties the collector into events, in the order in which things happened.
func (c *collector) flush(now time.Time) []event.Event {
	var all []numbered
	bulk := c.reports > burst || c.spentUntil.Sub(now) > burst*eventInterval/2
	for _, g := range c.groups {
		if g.reports > examples || bulk && g.reports > 1 {
			all = append(all, numbered{g.summary(), g.last})
		} else {
			all = append(all, g.first...)
		}
	}
	slices.SortFunc(all, func(a, b numbered) int { return cmp.Compare(a.number, b.number) })
	events := make([]event.Event, len(all))
	for i := range all {
		events[i] = all[i].Event
	}
	debt := max(0, c.spentUntil.Sub(now)) + time.Duration(len(events))*eventInterval
	*c = collector{spentUntil: now.Add(min(debt, burst*eventInterval+maxWait))}
	return events
}

func (g *group) summary() event.Event {
	e := g.first[0].Event
	heading := fmt.Sprintf("%s: %d names", e.Reason, g.reports)
	if namespace := e.InvolvedObject.Namespace; namespace != "" {
		heading += " in namespace " + namespace
	}
	lines := []string{heading}
	for _, example := range g.first {
		lines = append(lines, example.Message)
	}
	if rest := g.reports - len(g.first); rest > 0 {
		lines = append(lines, fmt.Sprintf("and %d more", rest))
	}
	delete(g.names, e.InvolvedObject.Name)
	e.Message = strings.Join(lines, "\n")
	e.OtherNames = slices.Sorted(maps.Keys(g.names))
	e.Metadata = map[string]string{
		e.InvolvedObject.MetadataKey(event.TokenKey): rand.Text(), e.InvolvedObject.MetadataKey("count"): strconv.Itoa(g.reports),
	}
	return e
}
