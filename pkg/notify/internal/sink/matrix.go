package sink

import (
	"html"
	"net/http"
	"net/url"
)

type matrixMessage struct {
	Type          string `json:"msgtype"`
	Body          string `json:"body"`
	Format        string `json:"format"`
	FormattedBody string `json:"formatted_body"`
	// An empty Mentions keeps the server from searching the body for users to notify.
	Mentions struct{} `json:"m.mentions"`
}

// matrix keeps both bodies within the 64 KiB of an event. The HTML is a code block, in which clients
// make no links. The message's ID is the transaction ID, so a retry is not shown twice.
func matrix(c *Config, m *Message) request[matrixMessage] {
	render := func(escape escaper) string {
		return escape.line(m.InvolvedObject.String(), 400) + "\n" + m.plain(escape, 9000)
	}
	return request[matrixMessage]{
		method:        http.MethodPut,
		url:           c.url.JoinPath("_matrix/client/v3/rooms", url.PathEscape(c.channel), "send/m.room.message", m.ID),
		authorization: bearer(c.token),
		body: matrixMessage{
			Type: "m.text", Body: render(defuse),
			Format: "org.matrix.custom.html", FormattedBody: "<pre><code>" + render(html.EscapeString) + "</code></pre>",
		},
	}
}
