package sink

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/netip"
	"sync"
)

// maxReply is as much of a reply as is read. Slack's repeats the whole message.
const maxReply = 256 << 10

// Sender holds the connections of one Provider. The zero value is ready, also for concurrent use.
type Sender struct {
	mu     sync.Mutex
	route  route
	client *http.Client
	guard  func(netip.Addr) error // checkAddr if nil
}

// Send makes one attempt. Its error is an [*Error].
func (s *Sender) Send(ctx context.Context, c *Config, m *Message) error {
	if m.CommitStatus && !c.Generic() {
		return nil
	}
	client, err := s.clientFor(c.route)
	if err != nil {
		return &Error{text: err.Error()}
	}
	ctx, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	return c.format.deliver(&attempt{ctx: ctx, client: client, headers: c.headers}, c, m)
}

// Close ends the idle connections.
func (s *Sender) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.client != nil {
		s.client.CloseIdleConnections()
	}
}

func (s *Sender) clientFor(r route) (*http.Client, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.client != nil && s.route == r {
		return s.client, nil
	}
	if s.guard == nil {
		s.guard = checkAddr
	}
	transport, err := r.transport(s.guard)
	if err != nil {
		return nil, err
	}
	if s.client != nil {
		s.client.CloseIdleConnections()
	}
	s.route = r
	s.client = &http.Client{
		Transport:     transport,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	return s.client, nil
}

// attempt is what the requests of one call to [Sender.Send] share.
type attempt struct {
	ctx     context.Context
	client  *http.Client
	headers map[string]string
}

func send[Body any](a *attempt, r request[Body]) error {
	var body bytes.Buffer
	encoder := json.NewEncoder(&body)
	encoder.SetEscapeHTML(false) // Escapes could push the body over the service's size limit.
	if encoder.Encode(r.body) != nil {
		return &Error{text: "the event cannot be written as JSON", Answered: true, Final: true}
	}
	out, err := http.NewRequestWithContext(a.ctx, cmp.Or(r.method, http.MethodPost), r.url.String(), &body)
	if err != nil {
		return unreachable(err)
	}
	out.Header.Set("Content-Type", "application/json; charset=utf-8")
	out.Header.Set("User-Agent", "hostmaster")
	setHeaders(out, a.headers)
	if r.authorization != "" {
		out.Header.Set("Authorization", r.authorization)
	}
	if r.decorate != nil {
		setHeaders(out, r.decorate(body.Bytes()))
	}

	response, err := a.client.Do(out)
	if err != nil {
		return unreachable(err)
	}
	defer response.Body.Close()
	reply, _ := io.ReadAll(io.LimitReader(response.Body, maxReply)) // An incomplete body does not change the status.
	switch {
	case response.StatusCode/100 != 2:
		return refusal(response)
	case r.check != nil:
		return r.check(reply)
	}
	return nil
}

func setHeaders(request *http.Request, headers map[string]string) {
	for name, value := range headers {
		request.Header.Set(name, value)
	}
}
