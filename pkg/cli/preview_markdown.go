package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// maxMarkdown bounds the listing in bytes, so that the whole fits the 65,536 characters of a comment
// on GitHub.
const maxMarkdown = 60000

// markdown returns the plan as a comment for a pull request.
//
// All text from objects and zones is inside one code block, on lines that start with a marker of
// ours, so it can neither end the block nor become a link, a mention or HTML. The details of problems
// are left out, since more people read a pull request than may read the controller's log.
func (p *preview) markdown() string {
	var out strings.Builder
	fmt.Fprintf(&out, "### DNS\n\n**%s**\n", p.headline())
	entries := p.markdownEntries()
	if len(entries) == 0 {
		return out.String()
	}
	out.WriteString("\n```diff\n")
	shown := 0
	for _, entry := range entries {
		if out.Len()+len(entry.text) > maxMarkdown {
			break
		}
		out.WriteString(entry.text)
		shown++
	}
	out.WriteString("```\n")
	if shown < len(entries) {
		fmt.Fprintf(&out, "\nThe plan is too long for a comment, so %d of its %d entries are left out. Run `hostmaster plan` to see them.\n",
			len(entries)-shown, len(entries))
	}
	return out.String()
}

// markdownEntry is the lines about one change or problem.
type markdownEntry struct {
	text string
	// rank puts first what a reviewer must not miss, in case the listing is cut.
	rank int
}

func (p *preview) markdownEntries() []markdownEntry {
	var entries []markdownEntry
	for _, zone := range p.Zones {
		where := " in zone " + zoneTitle(zone.Name, zone.ID)
		for _, change := range zone.Changes {
			entries = append(entries, changeEntry(change, where))
		}
		for _, problem := range zone.Problems {
			entries = append(entries, problemEntry(problem, where))
		}
	}
	for _, problem := range p.Problems {
		entries = append(entries, problemEntry(problem, ""))
	}
	for _, kind := range p.UnwatchedKinds {
		entries = append(entries, markdownEntry{text: "! " + printable(kind.String()) + "\n", rank: rankOfProblem})
	}
	for _, name := range p.Ignored {
		entries = append(entries, ignoredEntry(name))
	}
	for _, kept := range p.Kept {
		entries = append(entries, keptEntry(kept))
	}
	slices.SortStableFunc(entries, func(a, b markdownEntry) int { return cmp.Compare(a.rank, b.rank) })
	return entries
}

// The ranks of entries, from first to last.
const (
	rankOfDeletion = iota
	rankOfUpdate
	rankOfProblem
	rankOfCreation
	rankOfOwnership
	// rankOfBackground is for what the zones have without the pull request too.
	rankOfBackground
)

func changeEntry(change namedChange, where string) markdownEntry {
	out := &page{}
	out.line(plain, "# %s %s%s", change.Action, subject(change.Name, change.Resource), where)
	edits := change.Edits
	if change.Action != actionOwnership {
		edits = withoutOwnership(edits)
	}
	out.diff("", edits)
	ranks := map[action]int{actionDelete: rankOfDeletion, actionUpdate: rankOfUpdate, actionCreate: rankOfCreation, actionOwnership: rankOfOwnership}
	return markdownEntry{text: out.String(), rank: ranks[change.Action]}
}

func problemEntry(problem namedProblem, where string) markdownEntry {
	out := &page{}
	out.line(plain, "# %s", problem.title(where))
	out.line(plain, "! %s: %s", problem.Reason, problem.Message)
	if problem.Existing {
		return markdownEntry{text: out.String(), rank: rankOfBackground}
	}
	return markdownEntry{text: out.String(), rank: rankOfProblem}
}

func ignoredEntry(name filteredName) markdownEntry {
	out := &page{}
	out.line(plain, "# %s", name.title())
	out.line(plain, "! %s: %s", stateFiltered, outsideDomainFilter)
	return markdownEntry{text: out.String(), rank: rankOfProblem}
}

func keptEntry(kept keptNames) markdownEntry {
	out := &page{}
	out.line(plain, "# %s", kept.title())
	out.line(plain, "! %s: %s", kept.Reason, kept.Message)
	return markdownEntry{text: out.String(), rank: rankOfBackground}
}
