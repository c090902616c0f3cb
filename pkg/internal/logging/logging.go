// Package logging builds the process's logger and sends client-go's messages to it.
package logging

import (
	"fmt"
	"io"
	"time"

	"github.com/go-logr/logr"
	"github.com/sirupsen/logrus"
	"k8s.io/klog/v2"
)

// New returns a logger that writes lines of text, or of JSON, to out.
func New(out io.Writer, level logrus.Level, json bool) *logrus.Logger {
	log := logrus.New()
	log.SetOutput(&output{to: out})
	log.SetLevel(level)
	if json {
		log.SetFormatter(&logrus.JSONFormatter{TimestampFormat: time.RFC3339Nano, DisableHTMLEscape: true})
	} else {
		// The coloured form prints a message unquoted, so a line break in it could forge a line.
		log.SetFormatter(&logrus.TextFormatter{FullTimestamp: true, DisableColors: true})
	}
	return log
}

// RouteKlog sends all that client-go logs to log. It sets process-wide state, so only a command
// calls it, before it builds a client.
func RouteKlog(log logrus.FieldLogger) {
	klog.SetLoggerWithOptions(logr.New(sink{log}), klog.ContextualLogger(true))
}

// maxVerbosity stays below the levels at which client-go prints requests and bodies, which can hold
// Secrets.
const maxVerbosity = 4

// sink is a [logr.LogSink]. client-go retries what it reports, so its errors are logged as warnings,
// and its other messages at the debug and trace levels.
type sink struct{ log logrus.FieldLogger }

func (sink) Init(logr.RuntimeInfo) {}

func (sink) Enabled(verbosity int) bool { return verbosity <= maxVerbosity }

func (s sink) Info(verbosity int, message string, pairs ...any) {
	level := logrus.DebugLevel
	if verbosity > 0 {
		level = logrus.TraceLevel
	}
	s.with(pairs).Log(level, message)
}

func (s sink) Error(err error, message string, pairs ...any) {
	entry := s.with(pairs)
	if err != nil {
		entry = entry.WithError(err)
	}
	entry.Warn(message)
}

func (s sink) WithValues(pairs ...any) logr.LogSink { return sink{s.with(pairs)} }

func (s sink) WithName(name string) logr.LogSink { return sink{s.log.WithField("logger", name)} }

func (s sink) with(pairs []any) *logrus.Entry {
	fields := make(logrus.Fields, len(pairs)/2)
	for i := 1; i < len(pairs); i += 2 {
		fields[fmt.Sprint(pairs[i-1])] = fmt.Sprint(pairs[i])
	}
	return s.log.WithFields(fields)
}
