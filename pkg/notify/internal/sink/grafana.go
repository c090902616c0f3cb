package sink

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
)

type grafanaAnnotation struct {
	Time int64    `json:"time"`
	Text string   `json:"text"`
	Tags []string `json:"tags"`
}

// grafana keeps each side of a tag within 100 characters, and all tags, as JSON, within the 500
// bytes that older versions store.
func grafana(c *Config, m *Message) request[grafanaAnnotation] {
	object := m.InvolvedObject
	// A colon separates a tag's key from its value.
	part := escaper(func(text string) string { return strings.ReplaceAll(text, ":", "|") })
	fields := append([]field{
		{key: "hostmaster"}, {key: m.ReportingController},
		{"kind", object.Kind}, {"name", object.Name}, {"namespace", object.Namespace},
	}, m.fields(verbatim, 32000)...)
	var tags []string
	budget := 490
	for _, f := range fields {
		tag := part.line(f.key, 100)
		if f.value != "" {
			tag += ": " + part.line(f.value, 100)
		}
		stored, _ := json.Marshal(tag)
		if size := len(stored) + 1; tag != "" && size <= budget && !slices.Contains(tags, tag) {
			tags = append(tags, tag)
			budget -= size
		}
	}
	return request[grafanaAnnotation]{url: c.url, authorization: cmp.Or(bearer(c.token), c.basicAuth()), body: grafanaAnnotation{
		Time: m.Timestamp.UnixMilli(), Tags: tags,
		Text: escaper(escapeHTML).fit(object.String()+": "+m.text(), 15000),
	}}
}
