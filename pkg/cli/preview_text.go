package cli

import "fmt"

func (p *preview) writeText(out *page) {
	for _, zone := range p.Zones {
		out.line(bold, "Zone %s", zoneTitle(zone.Name, zone.ID))
		for _, change := range zone.Changes {
			out.line(plain, "  %s %s", change.Action, subject(change.Name, change.Resource))
			out.diff("    ", change.Edits)
		}
		writeProblems(out, zone.Problems)
		out.line(plain, "")
	}
	if len(p.Problems) > 0 {
		out.line(bold, "In no zone")
		writeProblems(out, p.Problems)
		out.line(plain, "")
	}
	for _, kind := range p.UnwatchedKinds {
		out.line(yellow, "%s", kind)
		out.line(plain, "")
	}
	for _, name := range p.Ignored {
		out.line(yellow, "%s", name.title())
		out.line(plain, "  %s: %s", stateFiltered, outsideDomainFilter)
		out.line(plain, "")
	}
	for _, kept := range p.Kept {
		out.line(plain, "%s", kept.title())
		out.line(plain, "  %s: %s", kept.Reason, kept.Message)
		out.line(plain, "")
	}
	out.line(bold, "%s", p.headline())
}

func (k unwatchedKind) String() string {
	return fmt.Sprintf("This owner ID has %s for the kind %s, which is not watched, so nothing updates or deletes them; %s",
		count(k.Records, "record set"), k.Kind, howToWatch(k.Kind))
}

func writeProblems(out *page, problems []namedProblem) {
	for _, problem := range problems {
		out.line(yellow, "  %s", problem.title(""))
		out.line(plain, "    %s: %s", problem.Reason, problem.Text())
	}
}

// title is the first line about a problem. where is "", or says in which zone it is.
func (p *namedProblem) title(where string) string {
	verb := "skip"
	if isHeld(p.Problem) {
		verb = "hold"
	}
	text := verb + " " + subject(p.Name, p.Resource) + where
	if p.Existing {
		text += ", as before this change"
	}
	return text
}

// headline sums the plan up in one sentence. People and scripts take "No changes" to mean that all is
// well, so it says that only if nothing is left undone either.
func (p *preview) headline() string {
	s := p.Summary
	if s == (summary{}) && !p.Incomplete {
		return "No changes."
	}
	text := fmt.Sprintf("Plan: %d to create, %d to update, %d to delete", s.Create, s.Update, s.Delete)
	if s.Ownership > 0 {
		text += fmt.Sprintf(", %d for ownership only", s.Ownership)
	}
	if s.Held+s.Skipped > 0 {
		text += fmt.Sprintf("; %d held, %d skipped", s.Held, s.Skipped)
	}
	if s.Kept > 0 {
		text += fmt.Sprintf("; %d kept", s.Kept)
	}
	if s.Ignored > 0 {
		text += fmt.Sprintf("; %d ignored", s.Ignored)
	}
	if p.Incomplete {
		text += "; incomplete"
	}
	return text + "."
}
