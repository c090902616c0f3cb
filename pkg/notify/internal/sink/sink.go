// Package sink delivers one message to one Provider. Each type of Provider is a function that
// turns a message into requests. The [Sender] sends them.
package sink

import (
	"net/url"

	v1 "github.com/hostmaster-dns/hostmaster/pkg/notify/api/v1"
	"github.com/hostmaster-dns/hostmaster/pkg/notify/event"
)

// Message is an event on its way through one Alert, with the metadata that the Alert made for it.
type Message struct {
	event.Event
	// ID is the same for every attempt, and for no other message.
	ID string
	// CommitStatus marks an event that is meant for Git hosts. Only the generic types take it.
	CommitStatus bool
}

func (m *Message) isError() bool { return m.Severity == event.Error }

// request is what a type wants sent, as JSON.
type request[Body any] struct {
	method        string // POST if empty
	url           *url.URL
	authorization string
	body          Body
	// decorate, if set, returns further headers for the encoded body.
	decorate func(body []byte) map[string]string
	// check, if set, looks for an error in the body of a 2xx reply.
	check func(reply []byte) error
}

// format is one type of Provider.
type format struct {
	deliver func(*attempt, *Config, *Message) error
	// address is the default, for a service that has one.
	address                  string
	needsToken, needsChannel bool
}

func formatOf(kind v1.ProviderType) (format, bool) {
	switch kind {
	case v1.ProviderGeneric:
		return format{deliver: one(generic)}, true
	case v1.ProviderGenericHMAC:
		return format{deliver: one(generic), needsToken: true}, true
	case v1.ProviderSlack:
		return format{deliver: one(slack)}, true
	case v1.ProviderDiscord:
		return format{deliver: one(discord)}, true
	case v1.ProviderMSTeams:
		return format{deliver: one(teams)}, true
	case v1.ProviderGoogleChat:
		return format{deliver: one(googleChat)}, true
	case v1.ProviderTelegram:
		return format{deliver: one(telegram), address: "https://api.telegram.org", needsToken: true, needsChannel: true}, true
	case v1.ProviderMatrix:
		return format{deliver: one(matrix), needsToken: true, needsChannel: true}, true
	case v1.ProviderPagerDuty:
		return format{deliver: pagerDuty, address: "https://events.pagerduty.com", needsChannel: true}, true
	case v1.ProviderOpsgenie:
		return format{deliver: one(opsgenie), needsToken: true}, true
	case v1.ProviderAlertmanager:
		return format{deliver: one(alertmanager)}, true
	case v1.ProviderGrafana:
		return format{deliver: one(grafana)}, true
	}
	return format{}, false
}

// one delivers for a type that makes one request of each message.
func one[Body any](payload func(*Config, *Message) request[Body]) func(*attempt, *Config, *Message) error {
	return func(a *attempt, c *Config, m *Message) error { return send(a, payload(c, m)) }
}
