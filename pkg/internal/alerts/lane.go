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
	// A lane may send a burst of events, and then one for each eventPause. After more it pauses for
	// longer, up to maxPause, so that a slow bulk change is summed up too.
	burst      = 20
	eventPause = 5 * time.Second
	maxPause   = 5 * time.Minute

	// examples is how many reports of one group are told one by one, or quoted in its summary.
	examples = 5
	// maxNames bounds the objects that a summary lists, and maxLine each report's text.
	maxNames = 10_000
	maxLine  = 2000
)

// lane gathers reports, in groups that an Alert cannot tell apart but by name.
type lane struct {
	groups      map[groupKey]*group
	reports     int
	first, last time.Time
	// singles are the resources whose reports may go out one by one.
	singles map[string]bool
	// awaited says that a later report about one of those waits in another lane.
	awaited bool
	// spentUntil is when the events that were sent will have been paid for with their pauses.
	spentUntil time.Time
}

type groupKey struct{ apiVersion, kind, namespace, reason string }

type group struct {
	// first are the events of the first few reports.
	first []numbered
	names map[string]bool
	// reports counts them all, and last is the number in the lane of the latest.
	reports, last int
}

type numbered struct {
	event.Event
	number int
}

func (l *lane) add(report *controller.Report, object event.Object, now time.Time) {
	if l.reports == 0 {
		l.groups, l.singles, l.first = map[groupKey]*group{}, map[string]bool{}, now
	}
	l.reports, l.last = l.reports+1, now

	key := groupKey{object.APIVersion, object.Kind, object.Namespace, reason(report)}
	g := l.groups[key]
	if g == nil {
		g = &group{names: map[string]bool{}}
		l.groups[key] = g
	}
	if g.reports, g.last = g.reports+1, l.reports; len(g.names) < maxNames {
		g.names[object.Name] = true
	}
	if len(g.first) < examples {
		g.first = append(g.first, numbered{newEvent(report, object, now), l.reports})
		l.singles[report.Resource] = true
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

// newEvent has the report's message and never the problem's detail, since a tenant's Alert gets it.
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

func (l *lane) due(now time.Time) bool {
	return l.reports > 0 && (now.Sub(l.last) >= quietTime || now.Sub(l.first) >= gatherTime) && l.spentUntil.Sub(now) < burst*eventPause
}

// flush empties the lane into events, in the order in which things happened.
func (l *lane) flush(now time.Time) []event.Event {
	var all []numbered
	bulk := l.reports > burst || l.spentUntil.Sub(now) > burst*eventPause/2
	for _, g := range l.groups {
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
	debt := max(0, l.spentUntil.Sub(now)) + time.Duration(len(events))*eventPause
	*l = lane{spentUntil: now.Add(min(debt, burst*eventPause+maxPause))}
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
	e.Message, e.OtherNames = strings.Join(lines, "\n"), slices.Sorted(maps.Keys(g.names))
	e.Metadata = map[string]string{
		e.InvolvedObject.MetadataKey(event.TokenKey): rand.Text(), e.InvolvedObject.MetadataKey("count"): strconv.Itoa(g.reports),
	}
	return e
}
