package notify

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/hostmaster-dns/hostmaster/pkg/notify/event"
	"github.com/hostmaster-dns/hostmaster/pkg/notify/internal/alert"
	"github.com/hostmaster-dns/hostmaster/pkg/notify/internal/cluster"
	"github.com/hostmaster-dns/hostmaster/pkg/notify/internal/recent"
	"github.com/hostmaster-dns/hostmaster/pkg/notify/internal/sink"
)

const (
	// maxNameLength is the most bytes in each field of an event that names something.
	maxNameLength = 512
	// lookupTimeout bounds the lookups for one event. A sender that waits five seconds then still gets the 503.
	lookupTimeout = 3 * time.Second
)

// routeEvent is the event server, which takes events at any path.
func (c *Controller) routeEvent(string) route { return route{handle: c.serveEvent} }

func (c *Controller) serveEvent(ctx context.Context, r request) reply {
	if err := r.memory.growToDecode(r.body); err != nil {
		return refuseBody(err)
	}
	e, err := decodeEvent(r.body)
	if err != nil {
		return reply{http.StatusBadRequest, err.Error()}
	}
	ctx, cancel := context.WithTimeout(ctx, lookupTimeout)
	defer cancel()
	if err := c.fillNamespace(ctx, &e.InvolvedObject); err != nil {
		c.log.WithError(err).WithField("object", e.InvolvedObject.String()).Warn("Could not look up an object's kind")
		return reply{http.StatusServiceUnavailable, "the object's kind could not be looked up, so send the event again"}
	}
	rules, missed := c.rules.Match(e, func(name string) (map[string]string, error) {
		object := e.InvolvedObject
		object.Name = name
		return c.labels.Of(ctx, object, name == e.InvolvedObject.Name)
	})
	if missed != nil {
		c.log.WithError(missed).WithField("object", e.InvolvedObject.String()).Warn("Could not read an object's labels")
		missed = errors.New("the object's labels could not be read")
	}

	key := c.repeatKey(e)
	isNew := false
	if len(rules) == 0 && missed == nil {
		isNew = c.repeats.Add(key)
	}
	for _, rule := range rules {
		repeat, err := c.enqueue(e, key, rule)
		isNew = isNew || !repeat
		missed = cmp.Or(missed, err)
	}
	switch {
	case missed != nil:
		return reply{http.StatusServiceUnavailable, "not every Alert got the event, so send it again: " + missed.Error()}
	case !isNew:
		return reply{http.StatusTooManyRequests, "the event is a repeat"}
	}
	return reply{code: http.StatusAccepted}
}

// fillNamespace puts an object that names no namespace into the default one, unless its kind has
// none. Otherwise anyone who may write Alerts in the default namespace could read the events of Nodes.
func (c *Controller) fillNamespace(ctx context.Context, object *event.Object) error {
	if object.Namespace != "" {
		return nil
	}
	kind, err := c.client.Kinds.Find(ctx, object.APIVersion, object.Kind)
	if err != nil && !cluster.IsPermanent(err) {
		return err
	}
	if err != nil || kind.Namespaced {
		object.Namespace = metav1.NamespaceDefault
	}
	return nil
}

// enqueue queues an event for one Alert, unless that Alert already has it. Repeats are tracked for each
// Alert, so a full queue blocks no other Provider, and a sender's retry reaches only the Alerts that it missed.
func (c *Controller) enqueue(e *event.Event, key recent.Key, rule *alert.Rule) (repeat bool, err error) {
	provider := providerKey(rule.Alert)
	if p := c.providers.get(provider); p != nil && p.Spec.Suspend {
		return !c.repeats.Add(c.repeats.Key(key, provider)), nil
	}
	d := &delivery{controller: c, alert: rule.Alert, repeat: c.repeats.Key(key, string(rule.Alert.UID)), message: sink.Message{
		Event: *e, ID: rand.Text(), CommitStatus: e.Metadata[e.InvolvedObject.MetadataKey("commit_status")] == "update",
	}}
	metadata, clashes := rule.Metadata(e)
	d.message.Metadata = metadata
	if len(clashes) > 0 {
		c.warnings.Warn("Alert", rule.Alert, "MetadataConflict", fmt.Sprintf("Metadata was overridden for the keys %q", clashes))
	}
	subject := e.InvolvedObject.String()
	size := d.size()
	repeat, err = c.repeats.Once(d.repeat, func() error { return c.outbox.Put(provider, subject, size, d) })
	if err != nil {
		d.warn("NotificationRefused", "was not queued, and its sender was asked to retry", err)
	}
	return repeat, err
}

// repeatKey is the same for events that differ only in their time, or in metadata other than the revisions and the token.
func (c *Controller) repeatKey(e *event.Event) recent.Key {
	o := e.InvolvedObject
	key := c.repeats.Key(0, o.Kind, o.Namespace, o.Name, o.UID, string(e.Severity), e.Reason, e.Message,
		e.Metadata[o.MetadataKey("revision")], e.Metadata[o.MetadataKey("originRevision")], e.Metadata[o.MetadataKey(event.TokenKey)])
	return c.repeats.Key(key, e.OtherNames...)
}

func decodeEvent(body []byte) (*event.Event, error) {
	e := &event.Event{}
	if err := json.Unmarshal(bytes.TrimPrefix(body, []byte("\ufeff")), e); err != nil {
		if _, ok := errors.AsType[*time.ParseError](err); ok {
			return nil, errors.New("timestamp must be like 2027-01-02T15:04:05Z")
		}
		return nil, fmt.Errorf("the body is not one event in JSON and UTF-8: %w", err)
	}
	o := &e.InvolvedObject
	if o.Kind == "" || o.Name == "" {
		return nil, errors.New("involvedObject needs a kind and a name")
	}
	for _, name := range []string{
		o.Kind, o.Namespace, o.Name, o.UID, o.APIVersion, o.ResourceVersion, o.FieldPath, e.Reason, e.ReportingController, e.ReportingInstance,
	} {
		if len(name) > maxNameLength {
			return nil, fmt.Errorf("reason, reportingController, reportingInstance and the fields of involvedObject may have at most %d bytes each", maxNameLength)
		}
	}
	if e.Timestamp.IsZero() {
		e.Timestamp = time.Now().UTC()
	}
	switch strings.ToLower(strings.TrimSpace(string(e.Severity))) {
	case "trace":
		e.Severity = event.Trace
	case "info", "normal", "":
		e.Severity = event.Info
	case "error", "warning":
		e.Severity = event.Error
	default:
		return nil, errors.New("severity must be trace, info or error")
	}
	return e, nil
}
