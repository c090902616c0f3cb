package controller

import (
	"maps"
	"strings"
	"sync"

	"github.com/sirupsen/logrus"

	"github.com/hostmaster-dns/hostmaster/endpoint"
)

// reportBacklog is how far the loop may run ahead of the log: about one batch.
const reportBacklog = maxRound

// publish queues a report, so that the log of one batch is written while the next is sent.
func (c *Controller) publish(report Report) { c.reports <- report }

// startReporting delivers reports until the function that it returns is called, and has delivered all.
func (c *Controller) startReporting() (stop func()) {
	var deliverer sync.WaitGroup
	deliverer.Go(func() {
		base := c.opts.Log.WithFields(nil)
		entry := base.WithFields(nil) // one serves for all, since logrus copies what it logs
		for report := range c.reports {
			clear(entry.Data)
			maps.Copy(entry.Data, base.Data)
			logReport(entry, &report)
			if c.opts.OnReport != nil {
				c.opts.OnReport(report)
			}
		}
	})
	return func() {
		close(c.reports)
		deliverer.Wait()
	}
}

func logReport(entry *logrus.Entry, report *Report) {
	level, message := headline(report)
	if !entry.Logger.IsLevelEnabled(level) {
		return
	}
	for _, field := range [...][2]string{
		{"name", report.Name}, {"zone", report.Zone}, {"resource", report.Resource},
		{"reason", string(report.Problem.Reason)}, {"change", describe(&report.Change)},
	} {
		if field[1] != "" {
			entry.Data[field[0]] = field[1]
		}
	}
	entry.Log(level, message)
}

func headline(report *Report) (logrus.Level, string) {
	switch problem := report.Problem; {
	case report.Outcome == OutcomeCleared && problem.Expected:
		return logrus.DebugLevel, "Problem cleared"
	case report.Outcome == OutcomeCleared:
		return logrus.InfoLevel, "Problem cleared"
	case report.Outcome == OutcomeProblem && problem.Expected:
		return logrus.InfoLevel, problem.Message
	case report.Outcome == OutcomeProblem && report.Name == "" && report.Resource == "":
		return logrus.ErrorLevel, problem.Message
	case report.Outcome == OutcomeProblem:
		return logrus.WarnLevel, problem.Message
	case report.DryRun:
		return logrus.InfoLevel, "Dry run: not written"
	case report.Outcome == OutcomeOwnership:
		return logrus.InfoLevel, "Ownership updated"
	}
	return logrus.InfoLevel, strings.ToUpper(string(report.Outcome[:1])) + string(report.Outcome[1:])
}

// describe names the edits of a change, those of ownership records only if there are no others.
func describe(change *endpoint.Change) string {
	var parts []string
	for _, edit := range change.Edits {
		switch {
		case edit.Ownership && outcomeOf(change) != OutcomeOwnership:
		case edit.Old == nil:
			parts = append(parts, "create "+edit.New.String())
		case edit.New == nil:
			parts = append(parts, "delete "+edit.Old.String())
		default:
			parts = append(parts, "update "+edit.New.String()+" (was "+strings.Join(edit.Old.Values, ",")+")")
		}
	}
	return strings.Join(parts, "; ")
}
