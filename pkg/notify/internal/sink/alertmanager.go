package sink

import (
	"cmp"
	"strings"
	"time"
)

// postableAlert has no end, so Alertmanager resolves it after its resolve_timeout.
type postableAlert struct {
	StartsAt    time.Time         `json:"startsAt"`
	Labels      map[string]string `json:"labels"`
	Annotations map[string]string `json:"annotations"`
}

func alertmanager(c *Config, m *Message) request[[]postableAlert] {
	object, escape := m.InvolvedObject, escaper(verbatim)
	alert := postableAlert{
		StartsAt:    m.Timestamp,
		Labels:      map[string]string{},
		Annotations: map[string]string{"message": escape.fit(m.text(), 39000)},
	}
	for _, f := range m.fields(escape, 32000) {
		if f.key == "summary" {
			alert.Annotations[f.key] = f.value
		} else {
			alert.Labels[labelName(f.key)] = f.value
		}
	}
	for name, value := range map[string]string{ // These come last, so that metadata cannot replace them.
		"alertname": "Hostmaster" + object.Kind + upperFirst(m.Reason),
		"severity":  string(m.Severity), "reason": m.Reason, "reportingcontroller": m.ReportingController,
		"kind": object.Kind, "name": object.Name, "namespace": object.Namespace,
	} {
		alert.Labels[name] = escape.line(value, maxFieldValue)
	}
	return request[[]postableAlert]{url: c.url, authorization: cmp.Or(c.basicAuth(), bearer(c.token)), body: []postableAlert{alert}}
}

// labelName replaces the characters of key that some versions of Alertmanager refuse.
func labelName(key string) string {
	name := strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' {
			return r
		}
		return '_'
	}, key)
	if name[0] <= '9' {
		return "_" + name
	}
	return name
}

func upperFirst(word string) string {
	for i := range word {
		if i > 0 {
			return strings.ToUpper(word[:i]) + word[i:]
		}
	}
	return strings.ToUpper(word)
}
