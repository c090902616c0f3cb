package sink

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	v1 "github.com/hostmaster-dns/hostmaster/pkg/notify/api/v1"
	"github.com/hostmaster-dns/hostmaster/pkg/notify/event"
	"github.com/hostmaster-dns/hostmaster/pkg/notify/internal/secret"
)

func conflict() *Message {
	return &Message{ID: "ID1", Event: event.Event{
		InvolvedObject: event.Object{APIVersion: "networking.k8s.io/v1", Kind: "Ingress", Namespace: "shop", Name: "web", UID: "uid-1"},
		Severity:       event.Error, Reason: "Conflict", Message: "a.example.com is taken\nby another",
		Timestamp: time.Date(2027, 1, 2, 3, 4, 5, 0, time.UTC), ReportingController: "dns",
		Metadata: map[string]string{"env": "prod", "summary": "Shop"},
	}}
}

func data(pairs ...string) secret.Data {
	d := secret.Data{}
	for i := 1; i < len(pairs); i += 2 {
		d[pairs[i-1]] = []byte(pairs[i])
	}
	return d
}

func configure(t *testing.T, spec v1.ProviderSpec, secrets Secrets) *Config {
	t.Helper()
	provider := &v1.Provider{Spec: spec}
	provider.UID = "provider-1"
	config, err := Configure(provider, secrets)
	require.NoError(t, err)
	return config
}

type call struct {
	line, body string
	header     http.Header
}

// wire returns what arrives at a server when m is sent. spec.Address is the part after the host.
func wire(t *testing.T, spec v1.ProviderSpec, main secret.Data, m *Message) (calls []call) {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		calls = append(calls, call{r.Method + " " + r.RequestURI, string(body), r.Header})
		assert.Equal(t, "application/json; charset=utf-8", r.Header.Get("Content-Type"))
		_, _ = io.WriteString(w, `{"ok": true}`)
	}))
	defer server.Close()
	spec.Address = server.URL + spec.Address
	require.NoError(t, new(Sender).Send(t.Context(), configure(t, spec, Secrets{Main: main}), m))
	return calls
}

const genericBody = `{
	"involvedObject": {"apiVersion": "networking.k8s.io/v1", "kind": "Ingress", "namespace": "shop", "name": "web", "uid": "uid-1"},
	"severity": "error", "timestamp": "2027-01-02T03:04:05Z", "message": "a.example.com is taken\nby another", "reason": "Conflict",
	"metadata": {"env": "prod", "summary": "Shop"}, "reportingController": "dns"}`

func TestWireFormats(t *testing.T) {
	const slackRest = `"color": "danger", "author_name": "ingress/web.shop", "text": "a.example.com is taken\nby another",
		"fields": [{"title": "summary", "value": "Shop", "short": false}, {"title": "env", "value": "prod", "short": false}]`
	alias := sha256.Sum256([]byte("provider-1/Ingress/shop/web/Conflict"))
	for _, c := range []struct {
		spec                      v1.ProviderSpec
		line, authorization, body string
	}{
		{v1.ProviderSpec{Type: "generic", Address: "/in?a=b"}, "POST /in?a=b", "", genericBody},
		{v1.ProviderSpec{Type: "generic-hmac", Address: "/in"}, "POST /in", "", genericBody},
		{
			v1.ProviderSpec{Type: "slack", Address: "/api/chat.postMessage", Channel: "ops"}, "POST /api/chat.postMessage", "Bearer 12:ab",
			`{"channel": "ops", "username": "dns", "parse": "none", "unfurl_links": false, "unfurl_media": false,
			"attachments": [{"fallback": "ingress/web.shop: a.example.com is taken", ` + slackRest + `}]}`,
		},
		{
			v1.ProviderSpec{Type: "discord", Address: "/api/webhooks/1/x?thread_id=2", Channel: "ops", Username: "Bot"},
			"POST /api/webhooks/1/x/slack?thread_id=2", "",
			`{"username": "Bot", "unfurl_links": false, "unfurl_media": false, "attachments": [{` + slackRest + `}]}`,
		},
		{
			v1.ProviderSpec{Type: "msteams", Address: "/invoke?sig=a%2Fb"}, "POST /invoke?sig=a%2Fb", "",
			`{"type": "message", "attachments": [{"contentType": "application/vnd.microsoft.card.adaptive", "content": {
			"$schema": "http://adaptivecards.io/schemas/adaptive-card.json", "type": "AdaptiveCard", "version": "1.4", "msteams": {"width": "Full"},
			"body": [
			{"type": "RichTextBlock", "inlines": [{"type": "TextRun", "text": "ingress/web.shop", "weight": "bolder"}]},
			{"type": "RichTextBlock", "inlines": [{"type": "TextRun", "text": "a.example.com is taken\nby another", "color": "attention"}]},
			{"type": "RichTextBlock", "inlines": [{"type": "TextRun", "text": "summary: ", "weight": "bolder"}, {"type": "TextRun", "text": "Shop"}]},
			{"type": "RichTextBlock", "inlines": [{"type": "TextRun", "text": "env: ", "weight": "bolder"}, {"type": "TextRun", "text": "prod"}]}]}}]}`,
		},
		{
			v1.ProviderSpec{Type: "googlechat", Address: "/v1/spaces/A/messages?key=k&token=t%3D"}, "POST /v1/spaces/A/messages?key=k&token=t%3D", "",
			`{"cardsV2": [{"cardId": "event", "card": {"header": {"title": "ingress/web.shop", "subtitle": "dns"}, "sections": [
			{"widgets": [{"textParagraph": {"text": "<font color=\"#d93025\">a.example.com is taken\nby another</font>"}}]},
			{"widgets": [{"decoratedText": {"topLabel": "summary", "text": "Shop", "wrapText": true}},
				{"decoratedText": {"topLabel": "env", "text": "prod", "wrapText": true}}]}]}}]}`,
		},
		{
			v1.ProviderSpec{Type: "telegram", Address: "/dropped", Channel: "-100123:7"}, "POST /bot12:ab/sendMessage", "",
			`{"chat_id": "-100123", "message_thread_id": 7, "parse_mode": "MarkdownV2", "text": "` +
				strings.ReplaceAll(`*Error* ~ingress/web.shop~\n~~~\na.example.com is taken\nby another\nsummary: Shop\nenv: prod\n~~~"}`, "~", "`"),
		},
		{
			v1.ProviderSpec{Type: "matrix", Address: "/", Channel: "!a/b:example.org"},
			"PUT /_matrix/client/v3/rooms/%21a%2Fb:example.org/send/m.room.message/ID1", "Bearer 12:ab",
			`{"msgtype": "m.text", "m.mentions": {}, "body": "ingress/web.shop\na.example.com is taken\nby another\nsummary: Shop\nenv: prod",
			"format": "org.matrix.custom.html",
			"formatted_body": "<pre><code>ingress/web.shop\na.example.com is taken\nby another\nsummary: Shop\nenv: prod</code></pre>"}`,
		},
		{
			v1.ProviderSpec{Type: "pagerduty", Address: "/dropped", Channel: "key"}, "POST /v2/enqueue", "",
			`{"routing_key": "key", "event_action": "trigger", "dedup_key": "uid-1", "payload": {"summary": "Conflict: ingress/web.shop",
			"source": "dns", "severity": "error", "timestamp": "2027-01-02T03:04:05Z", "component": "web", "group": "Ingress",
			"custom_details": {"message": "a.example.com is taken\nby another", "metadata": {"env": "prod", "summary": "Shop"}}}}`,
		},
		{
			v1.ProviderSpec{Type: "opsgenie", Address: "/v2/alerts"}, "POST /v2/alerts", "GenieKey 12:ab",
			`{"message": "Ingress/web", "description": "a.example.com is taken\nby another", "alias": "` + hex.EncodeToString(alias[:]) + `",
			"details": {"env": "prod", "summary": "Shop", "severity": "error"}}`,
		},
		{
			v1.ProviderSpec{Type: "alertmanager", Address: "/api/v2/alerts"}, "POST /api/v2/alerts", "Bearer 12:ab",
			`[{"startsAt": "2027-01-02T03:04:05Z", "annotations": {"message": "a.example.com is taken\nby another", "summary": "Shop"},
			"labels": {"alertname": "HostmasterIngressConflict", "severity": "error", "reason": "Conflict", "kind": "Ingress", "name": "web",
			"namespace": "shop", "reportingcontroller": "dns", "env": "prod"}}]`,
		},
		{
			v1.ProviderSpec{Type: "grafana", Address: "/api/annotations"}, "POST /api/annotations", "Bearer 12:ab",
			`{"time": 1798859045000, "text": "ingress/web.shop: a.example.com is taken\nby another",
			"tags": ["hostmaster", "dns", "kind: Ingress", "name: web", "namespace: shop", "summary: Shop", "env: prod"]}`,
		},
	} {
		t.Run(string(c.spec.Type), func(t *testing.T) {
			calls := wire(t, c.spec, data("token", "12:ab\n"), conflict())
			require.Len(t, calls, 1)
			assert.Equal(t, c.line, calls[0].line)
			assert.Equal(t, c.authorization, calls[0].header.Get("Authorization"))
			assert.JSONEq(t, c.body, calls[0].body)

			status := conflict()
			status.CommitStatus = true
			assert.Equal(t, c.body == genericBody, len(wire(t, c.spec, data("token", "a"), status)) > 0, "a commit status")
		})
	}
}

func TestGenericHeaders(t *testing.T) {
	m := conflict()
	m.ReportingController = "dns\r\nX-Forged: 1"
	headers := "\ufeffX-Team: shop\r\nX-Number: 012\r\nX-Version: 1.10\r\nX-Country: NO\r\nAuthorization: |\r\n  Token a\r\n"
	got := wire(t, v1.ProviderSpec{Type: "generic-hmac"}, data("token", "\ufeffkey\r\n", "headers", headers), m)[0]

	mac := hmac.New(sha256.New, []byte("key"))
	mac.Write([]byte(got.body))
	for name, want := range map[string]string{
		"X-Signature": "sha256=" + hex.EncodeToString(mac.Sum(nil)), "Gotk-Component": "dns X-Forged: 1",
		"X-Team": "shop", "X-Number": "012", "X-Version": "1.10", "X-Country": "NO", "Authorization": "Token a", "X-Forged": "",
	} {
		assert.Equal(t, want, got.header.Get(name), name)
	}
}

func TestWhichCredentialWins(t *testing.T) {
	both, half := data("token", "t", "username", "u", "password", " p\n"), data("token", "t", "username", "u")
	authorization := func(kind v1.ProviderType, d secret.Data) string {
		return wire(t, v1.ProviderSpec{Type: kind}, d, conflict())[0].header.Get("Authorization")
	}
	assert.Equal(t, "Basic dTogcA==", authorization("alertmanager", both))
	assert.Equal(t, "Bearer t", authorization("alertmanager", half))
	assert.Equal(t, "Bearer t", authorization("grafana", both))
	assert.Equal(t, "Basic dTpw", authorization("grafana", data("username", "u", "password", "p")))
}

func TestDiscordsSuffixIsAddedOnce(t *testing.T) {
	for _, address := range []string{"/hook", "/hook/", "/hook/slack", "/hook/slack/"} {
		assert.Equal(t, "POST /hook/slack", wire(t, v1.ProviderSpec{Type: "discord", Address: address}, nil, conflict())[0].line)
	}
}

func TestPagerDutyResolvesOnGoodNews(t *testing.T) {
	m := conflict()
	m.Severity, m.Reason, m.Message, m.Metadata = event.Info, "Published", "fine", nil
	calls := wire(t, v1.ProviderSpec{Type: "pagerduty"}, data("token", "key"), m)
	require.Len(t, calls, 2)
	assert.Equal(t, "POST /v2/enqueue", calls[0].line)
	assert.JSONEq(t, `{"routing_key": "key", "event_action": "resolve", "dedup_key": "uid-1"}`, calls[0].body)
	assert.Equal(t, "POST /v2/change/enqueue", calls[1].line)
	assert.JSONEq(t, `{"routing_key": "key", "payload": {"summary": "Published: ingress/web.shop", "source": "dns",
		"timestamp": "2027-01-02T03:04:05Z", "custom_details": {"message": "fine", "metadata": {}}}}`, calls[1].body)

	m.Reason = "Progressing"
	assert.Empty(t, wire(t, v1.ProviderSpec{Type: "pagerduty", Channel: "key"}, nil, m))
}

func TestGoodNewsResolvesOnlyItsOwnIncident(t *testing.T) {
	key := func(severity event.Severity, metadata map[string]string, others ...string) string {
		m := conflict()
		m.Severity, m.Metadata, m.OtherNames = severity, metadata, others
		return texts(t, bodyFor(t, "pagerduty", m))["dedup_key"][0]
	}
	a, b, many := map[string]string{"host": "a.example.com"}, map[string]string{"host": "b.example.com"}, map[string]string{"count": "6"}
	assert.Equal(t, key(event.Error, a), key(event.Info, a))
	for _, incident := range []string{key(event.Error, a), key(event.Error, nil), key(event.Error, many), key(event.Error, nil, "cart")} {
		assert.NotContains(t, []string{key(event.Info, b), key(event.Info, many), key(event.Info, nil, "cart")}, incident)
	}
}

func TestAlertmanagerLabelsAreLegalAndOurs(t *testing.T) {
	m := conflict()
	m.Metadata = map[string]string{"app.kubernetes.io/name": "a", "2fa": "b", "severity": "none"}
	body := wire(t, v1.ProviderSpec{Type: "alertmanager"}, nil, m)[0].body
	for _, label := range []string{`"app_kubernetes_io_name":"a"`, `"_2fa":"b"`, `"severity":"error"`} {
		assert.Contains(t, body, label)
	}
}
