package jsonapi

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/hostmaster-dns/hostmaster/pkg/provider"
	"github.com/hostmaster-dns/hostmaster/pkg/provider/internal/pace"
	"github.com/hostmaster-dns/hostmaster/pkg/provider/internal/timeout"
)

type statusError struct {
	error
	status int
}

func (e *statusError) Unwrap() error { return e.error }

// StatusOf returns the HTTP status with which a call failed, or zero if err is no such failure.
func StatusOf(err error) int {
	if failure, ok := errors.AsType[*statusError](err); ok {
		return failure.status
	}
	return 0
}

// ReplyError is a reply of the right status that could not be read.
type ReplyError struct {
	text  string
	cause error
}

func (e *ReplyError) Error() string {
	return "the reply is not what the protocol prescribes: " + e.text
}
func (e *ReplyError) Unwrap() error { return e.cause }

func (c *Client) failure(reply *http.Response) error {
	body, _ := io.ReadAll(io.LimitReader(reply.Body, 16*maxErrorText)) // what arrived is still of use
	message := struct{ Error string }{string(body)}
	_ = json.Unmarshal(body, &message) // any other body is shown as it is
	err := errors.New(strings.TrimSuffix(fmt.Sprintf("status %d: %s", reply.StatusCode, c.clean(message.Error)), ": "))
	switch reply.StatusCode {
	case http.StatusBadRequest, http.StatusRequestEntityTooLarge, http.StatusUnprocessableEntity:
		return provider.Rejected(err)
	case http.StatusUnauthorized, http.StatusForbidden, http.StatusMethodNotAllowed, http.StatusNotAcceptable, http.StatusUnsupportedMediaType:
		return provider.Denied(err)
	case http.StatusTooManyRequests:
		return provider.Throttled(err, pace.RetryAfter(reply.Header))
	case http.StatusRequestTimeout, http.StatusGatewayTimeout:
		return timeout.Wrap(err)
	}
	return err
}
