package aws

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/route53/types"
	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"github.com/hostmaster-dns/hostmaster/pkg/provider"
	"github.com/hostmaster-dns/hostmaster/pkg/provider/internal/pace"
)

// refusal is an error from AWS. It leaves out the request ID, so that a repeated error has the same text.
type refusal struct {
	code     string
	messages []string
}

func (r *refusal) Error() string {
	const shown = 3
	text := r.code + ": " + strings.Join(r.messages[:min(shown, len(r.messages))], "; ")
	if len(r.messages) > shown {
		text += fmt.Sprintf("; and %d more", len(r.messages)-shown)
	}
	return text
}

// says reports whether a message contains one of the phrases.
func (r *refusal) says(phrases ...string) bool {
	all := strings.Join(r.messages, "\n")
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(all, phrase) })
}

// describe returns a *refusal if AWS answered, and otherwise err.
func describe(err error) error {
	if batch, ok := errors.AsType[*types.InvalidChangeBatch](err); ok && len(batch.Messages) > 0 {
		return &refusal{code: batch.ErrorCode(), messages: batch.Messages}
	}
	if api, ok := errors.AsType[smithy.APIError](err); ok {
		// The further lines of a complaint about a signature repeat the session token.
		message, _, _ := strings.Cut(api.ErrorMessage(), "\n")
		return &refusal{code: api.ErrorCode(), messages: []string{message}}
	}
	return err
}

func classify(err error) error {
	reply, answered := errors.AsType[*smithyhttp.ResponseError](err)
	r, refused := errors.AsType[*refusal](describe(err))
	if !answered || !refused {
		return err
	}
	status := reply.HTTPStatusCode()
	switch {
	case status == http.StatusTooManyRequests,
		slices.Contains([]string{"Throttling", "ThrottlingException", "PriorRequestNotComplete"}, r.code):
		return provider.Throttled(r, pace.RetryAfter(reply.Response.Header))
	case status == http.StatusUnauthorized, status == http.StatusForbidden, r.code == "NoSuchHostedZone":
		return provider.Denied(r)
	case r.code == "InvalidChangeBatch" && r.says(
		"but it already exists", "but it was not found", "but the values provided do not match",
		"conflicts with other records", "a conflicting RRSet of type"):
		return provider.Conflict(r)
	case slices.Contains([]string{"InvalidChangeBatch", "InvalidInput", "NoSuchHealthCheck", "ValidationError"}, r.code):
		return provider.Rejected(r)
	}
	return r
}
