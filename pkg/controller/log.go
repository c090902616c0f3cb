package controller

import (
	"maps"
	"slices"
	"strings"

	"github.com/sirupsen/logrus"

	"github.com/hostmaster-dns/hostmaster/endpoint"
)

// Message tells the report in one line, for someone who owns its object. It leaves out the
// problem's Detail and the values that a change has replaced, which may be someone else's.
func (r *Report) Message() string {
	var text string
	switch r.Outcome {
	case OutcomeProblem:
		text = r.Problem.Message
	case OutcomeCleared:
		text = "the problem " + string(r.Problem.Reason) + " is over"
	default:
		text = string(r.Outcome) + " in zone " + r.Zone + ": " + describe(&r.Change, withoutOldValues)
	}
	if r.Name == "" {
		return text
	}
	return r.Name + ": " + text
}

// reportLog writes one line for each report. It belongs to one goroutine.
type reportLog struct {
	// entry is filled again for each line, which saves a map for each name.
	entry *logrus.Entry
	// shared are the fields that the logger came with.
	shared logrus.Fields
	// gather calls a function that writes many lines.
	gather func(logLines func())
}

// gatherer is a logger's output that can write many lines at once, as that of the command can.
type gatherer interface{ Gather(logLines func()) }

func newReportLog(log logrus.FieldLogger) *reportLog {
	entry := log.WithFields(nil)
	l := &reportLog{entry: entry, shared: maps.Clone(entry.Data), gather: func(logLines func()) { logLines() }}
	if out, gathers := entry.Logger.Out.(gatherer); gathers {
		l.gather = out.Gather
	}
	return l
}

func (l *reportLog) write(report *Report) {
	level, message := headline(report)
	if !l.entry.Logger.IsLevelEnabled(level) {
		return
	}
	clear(l.entry.Data)
	maps.Copy(l.entry.Data, l.shared)
	l.add("name", report.Name)
	l.add("zone", report.Zone)
	l.add("resource", report.Resource)
	l.add("reason", string(report.Problem.Reason))
	l.add("change", describe(&report.Change, withOldValues))
	l.entry.Log(level, message)
}

func (l *reportLog) add(key, value string) {
	if value != "" {
		l.entry.Data[key] = value
	}
}

func headline(report *Report) (logrus.Level, string) {
	problem := report.Problem
	switch {
	case report.Outcome == OutcomeCleared && problem.Expected:
		return logrus.DebugLevel, "Problem cleared"
	case report.Outcome == OutcomeCleared:
		return logrus.InfoLevel, "Problem cleared"
	case report.Outcome == OutcomeProblem && problem.Expected:
		return logrus.InfoLevel, problem.Text()
	case report.Outcome == OutcomeProblem && report.Name == "" && report.Resource == "":
		return logrus.ErrorLevel, problem.Text()
	case report.Outcome == OutcomeProblem:
		return logrus.WarnLevel, problem.Text()
	case report.DryRun:
		return logrus.InfoLevel, "Dry run: not written"
	case report.Outcome == OutcomePublished:
		return logrus.InfoLevel, "Published"
	case report.Outcome == OutcomeRemoved:
		return logrus.InfoLevel, "Removed"
	case report.Outcome == OutcomeRepaired:
		return logrus.InfoLevel, "Repaired"
	default:
		return logrus.InfoLevel, "Ownership updated"
	}
}

// describe names the edits of a change, those of ownership records only if there are no others.
func describe(change *endpoint.Change, describeEdit func(endpoint.Edit) string) string {
	onlyOwnership := outcomeOf(change) == OutcomeOwnership
	var parts []string
	for _, edit := range change.Edits {
		if !edit.Ownership || onlyOwnership {
			parts = append(parts, describeEdit(edit))
		}
	}
	return strings.Join(parts, "; ")
}

func withOldValues(edit endpoint.Edit) string {
	switch {
	case edit.Old == nil:
		return withoutOldValues(edit)
	case edit.New == nil:
		return "delete " + edit.Old.String()
	default:
		return withoutOldValues(edit) + " (was " + strings.Join(edit.Old.Values, ",") + ")"
	}
}

func withoutOldValues(edit endpoint.Edit) string {
	switch {
	case edit.Old == nil:
		return "create " + edit.New.String()
	case edit.New == nil:
		return "delete " + edit.Old.Name + " " + edit.Old.Type
	default:
		return "update " + edit.New.String()
	}
}

func outcomeOf(change *endpoint.Change) Outcome {
	outcome := OutcomeOwnership
	for _, edit := range change.Edits {
		switch {
		case edit.Ownership:
		case edit.New != nil:
			return OutcomePublished
		default:
			outcome = OutcomeRemoved
		}
	}
	return outcome
}

// logFrozenKinds warns of our records that nothing updates, since no source reads their kind.
func (l *loop) logFrozenKinds() {
	frozen := l.frozenKinds()
	for _, kind := range slices.Sorted(maps.Keys(frozen)) {
		log := l.options.Log.WithFields(logrus.Fields{"kind": kind, "records": frozen[kind]})
		const warning = "Records of our owner ID were made for a kind that is not watched, so nothing updates or deletes them"
		if advice := l.options.HowToWatch(kind); advice != "" {
			log.Warn(warning + "; " + advice)
		} else {
			log.Warn(warning)
		}
	}
}
