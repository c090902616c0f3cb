package cli

import (
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/controller"
	"github.com/hostmaster-dns/hostmaster/pkg/internal/alerts"
	"github.com/hostmaster-dns/hostmaster/pkg/internal/events"
)

// reportFlags say where the controller's reports go, besides the log and the metrics.
type reportFlags struct {
	emit   []string
	addr   string
	spiffe eventServerFlags
}

func (f *reportFlags) bind(s *section) {
	s.Flag("events-emit", "Also record a Kubernetes Event for each change: RecordReady, RecordDeleted. Problems always get one.").
		PlaceHolder("REASON").StringsVar(&f.emit)
	s.Flag("events-addr", "Post changes and problems to this event server of hostmaster notify.").PlaceHolder("URL").StringVar(&f.addr)
	f.spiffe.bind(s)
}

// newLoop returns the controller, with the listeners to its reports connected to it.
func (f *reportFlags) newLoop(p *process, a *app) (loop *controller.Controller, err error) {
	emit := endpoint.SplitList(f.emit...)
	for _, reason := range emit {
		if reason != events.ReasonReady && reason != events.ReasonDeleted && reason != "RecordError" {
			return nil, fmt.Errorf("--events-emit: %q is none of RecordReady, RecordDeleted and RecordError", reason)
		}
	}
	instance, err := os.Hostname()
	if err != nil {
		return nil, err
	}
	listeners := []func(controller.Report){a.metrics.Report}

	if a.cluster != nil && !a.options.DryRun {
		client, err := events.NewClient(a.cluster.Config)
		if err != nil {
			return nil, err
		}
		recorder := events.New(events.Options{
			Client: client, Instance: instance, Log: a.log,
			Ready: slices.Contains(emit, events.ReasonReady), Deleted: slices.Contains(emit, events.ReasonDeleted),
		})
		listeners = append(listeners, recorder.Report)
		a.metrics.CountDropped("kubernetes", recorder.Dropped)
		a.Go(func(ctx context.Context) error { recorder.Run(ctx, loop.Problems); return nil })
	}

	posting := alerts.Options{URL: f.addr, Instance: instance, Log: a.log}
	if err := f.spiffe.secure(p, a, &posting); err != nil {
		return nil, err
	}
	if f.addr != "" {
		poster, err := alerts.New(posting)
		if err != nil {
			return nil, fmt.Errorf("--events-addr: %w", err)
		}
		listeners = append(listeners, poster.Report)
		a.metrics.CountDropped("notify", poster.Dropped)
		a.Go(func(ctx context.Context) error { poster.Run(ctx, loop.Problems); return nil })
	}

	a.options.OnCall = a.metrics.Call
	a.options.OnReport = func(report controller.Report) {
		for _, listen := range listeners {
			listen(report)
		}
	}
	if loop, err = controller.New(a.source, a.provider, a.options); err == nil {
		a.metrics.Watch(loop)
	}
	return loop, err
}
