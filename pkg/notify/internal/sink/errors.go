package sink

import (
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// Error is a failed attempt. Its text never includes the underlying error. The errors of net/http quote the
// URL, which may be a secret, and bytes of the reply, which a tenant must not get to read.
type Error struct {
	// Answered is set if the service was reached, so that the cause may be this one message.
	Answered bool
	// Final is set if the service refused the message itself, so that no retry can help.
	Final bool
	// RetryAfter is the wait that the service asked for.
	RetryAfter time.Duration

	text string
}

func (e *Error) Error() string { return e.text }

func unreachable(err error) *Error {
	var (
		dns     *net.DNSError
		network net.Error
		cert    *tls.CertificateVerificationError
		op      *net.OpError
	)
	text := "the connection broke, or the other end does not speak the address's protocol"
	switch {
	case errors.Is(err, errRefusedAddress):
		text = errRefusedAddress.Error()
	case errors.As(err, &dns):
		text = "the host name does not resolve"
	case errors.As(err, &network) && network.Timeout():
		text = "no answer within the timeout"
	case errors.Is(err, syscall.ECONNREFUSED):
		text = "the connection was refused"
	case errors.As(err, &cert):
		text = "the server's certificate is not trusted, has expired or is for another name; see certSecretRef"
	}
	if errors.As(err, &op) && op.Op == "proxyconnect" {
		text = "at the proxy: " + text
	}
	return &Error{text: text}
}

func refusal(response *http.Response) *Error {
	code := response.StatusCode
	e := &Error{Answered: true, text: strings.TrimSpace(fmt.Sprintf("the answer was %d %s", code, http.StatusText(code)))}
	switch {
	case code/100 == 3:
		e.text += ", and redirects are not followed"
	case code == http.StatusBadRequest, code == http.StatusRequestEntityTooLarge, code == http.StatusUnprocessableEntity:
		e.Final = true
	}
	after := response.Header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(after, 10, 31); err == nil {
		e.RetryAfter = time.Duration(seconds) * time.Second
	} else if date, err := http.ParseTime(after); err == nil {
		e.RetryAfter = time.Until(date)
	}
	return e
}
