package sink

import (
	"cmp"
	"encoding/json"
	"strings"
)

type slackMessage struct {
	Channel     string            `json:"channel,omitempty"`
	Username    string            `json:"username,omitempty"`
	Parse       string            `json:"parse,omitempty"`
	UnfurlLinks bool              `json:"unfurl_links"`
	UnfurlMedia bool              `json:"unfurl_media"`
	Attachments []slackAttachment `json:"attachments"`
}

// slackAttachment has no mrkdwn_in, so that none of its text is read as markup.
type slackAttachment struct {
	Fallback   string       `json:"fallback,omitempty"`
	Color      string       `json:"color"`
	AuthorName string       `json:"author_name"`
	Text       string       `json:"text"`
	Fields     []slackField `json:"fields,omitempty"`
}

type slackField struct {
	Title string `json:"title"`
	Value string `json:"value"`
	Short bool   `json:"short"`
}

func escapeSlack(text string) string {
	text = strings.ReplaceAll(defuse(text), "&", "&amp;")
	return strings.ReplaceAll(strings.ReplaceAll(text, "<", "&lt;"), ">", "&gt;")
}

// slackShape keeps within Slack's 3,000 characters of text and Discord's 6,000 in all.
func slackShape(c *Config, m *Message, escape, escapeAuthor escaper) slackMessage {
	attachment := slackAttachment{
		Color:      "good",
		AuthorName: escapeAuthor.line(m.InvolvedObject.String(), 256),
		Text:       escape.fit(m.text(), 3000),
	}
	if m.isError() {
		attachment.Color = "danger"
	}
	for _, f := range m.fields(escape, 2700) {
		attachment.Fields = append(attachment.Fields, slackField{Title: f.key, Value: f.value})
	}
	return slackMessage{
		Username:    escaper(verbatim).line(cmp.Or(c.username, m.ReportingController), 80),
		Attachments: []slackAttachment{attachment},
	}
}

func slack(c *Config, m *Message) request[slackMessage] {
	body := slackShape(c, m, escapeSlack, escapeSlack)
	body.Channel = c.channel
	body.Parse = "none"
	firstLine, _, _ := strings.Cut(m.text(), "\n")
	body.Attachments[0].Fallback = escaper(escapeSlack).line(m.InvolvedObject.String()+": "+firstLine, 500)
	r := request[slackMessage]{url: c.url, authorization: bearer(c.token), body: body}
	if strings.HasSuffix(strings.TrimRight(c.url.Path, "/"), "/chat.postMessage") {
		r.check = checkSlackReply
	}
	return r
}

// checkSlackReply reads the verdict of the Web API, which answers 200 whatever happened.
func checkSlackReply(reply []byte) error {
	var verdict struct {
		OK    bool   `json:"ok"`
		Error string `json:"error"`
	}
	if json.Unmarshal(reply, &verdict) == nil && verdict.OK {
		return nil
	}
	e := &Error{Answered: true, text: "Slack did not take the message"}
	switch verdict.Error { // Only known codes are passed on, since a tenant must not read replies.
	case "channel_not_found", "not_in_channel", "is_archived", "invalid_auth", "not_authed",
		"token_revoked", "token_expired", "account_inactive", "missing_scope", "ratelimited":
		e.text += ": " + verdict.Error
	case "msg_too_long", "no_text", "invalid_attachments", "invalid_arguments":
		e.text += ": " + verdict.Error
		e.Final = true
	}
	return e
}

// discord posts to the Slack-compatible form of a webhook. The attachment becomes an embed, which
// pings nobody but renders Markdown, except in its author's name.
func discord(c *Config, m *Message) request[slackMessage] {
	address := c.url.JoinPath() // a copy
	address.Path = strings.TrimRight(address.Path, "/")
	if !strings.HasSuffix(address.Path, "/slack") {
		address = address.JoinPath("slack")
	}
	escape := func(text string) string { return backslash(defuse(text), "\\`*_~|<>[]()#-") }
	return request[slackMessage]{url: address, body: slackShape(c, m, escape, defuse)}
}
