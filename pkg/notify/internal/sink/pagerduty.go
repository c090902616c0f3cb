package sink

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"strings"
	"time"

	"github.com/hostmaster-dns/hostmaster/pkg/notify/event"
)

type pagerDutyEvent struct {
	RoutingKey string            `json:"routing_key"`
	Action     string            `json:"event_action,omitempty"`
	DedupKey   string            `json:"dedup_key,omitempty"`
	Payload    *pagerDutyPayload `json:"payload,omitempty"`
}

type pagerDutyPayload struct {
	Summary   string    `json:"summary"`
	Source    string    `json:"source"`
	Severity  string    `json:"severity,omitempty"`
	Timestamp time.Time `json:"timestamp"`
	Component string    `json:"component,omitempty"`
	Group     string    `json:"group,omitempty"`
	Details   struct {
		Message  string            `json:"message"`
		Metadata map[string]string `json:"metadata"`
	} `json:"custom_details"`
}

// pagerDuty opens an incident for an error. An info event resolves it, and is also recorded as a
// change. Events about work in progress are not sent.
func pagerDuty(a *attempt, c *Config, m *Message) error {
	if m.Reason == "Progressing" || m.Severity == event.Trace {
		return nil
	}
	object, escape := m.InvolvedObject, escaper(verbatim)
	payload := &pagerDutyPayload{
		Summary:   escape.line(cmp.Or(m.Reason, string(m.Severity))+": "+object.String(), 1024),
		Source:    cmp.Or(escape.line(m.ReportingController, 255), "hostmaster"),
		Timestamp: m.Timestamp,
	}
	payload.Details.Message = escape.fit(m.text(), 39000)
	payload.Details.Metadata = m.details(escape, 32000)

	incident := request[pagerDutyEvent]{url: c.origin("/v2/enqueue"), body: pagerDutyEvent{
		RoutingKey: c.channel, Action: "resolve", DedupKey: incidentKey(m),
	}}
	if m.isError() {
		payload.Severity = "error"
		payload.Component = object.Name
		payload.Group = object.Kind
		incident.body.Action = "trigger"
		incident.body.Payload = payload
		return send(a, incident)
	}
	if err := send(a, incident); err != nil {
		return err
	}
	return send(a, request[pagerDutyEvent]{url: c.origin("/v2/change/enqueue"), body: pagerDutyEvent{RoutingKey: c.channel, Payload: payload}})
}

// incidentKey is as specific as the event allows, so that an event about one name never resolves the
// incident of another. A summary has a key of its own, because no single event resolves all its problems.
func incidentKey(m *Message) string {
	object := m.InvolvedObject
	key := cmp.Or(escaper(verbatim).line(object.UID, 255), digest(object.Kind, object.Namespace, object.Name))
	switch {
	case len(m.OtherNames) > 0 || m.Metadata["count"] != "":
		return digest(key, "summary", string(m.Severity), m.Reason)
	case m.Metadata["host"] != "":
		return digest(key, "host", m.Metadata["host"])
	}
	return key
}

func digest(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "/")))
	return hex.EncodeToString(sum[:])
}
