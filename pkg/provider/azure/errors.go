package azure

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/runtime"

	"github.com/hostmaster-dns/hostmaster/pkg/provider"
	"github.com/hostmaster-dns/hostmaster/pkg/provider/internal/pace"
)

var errNoService = errors.New("this Azure cloud does not have the service")

// classify gives an error of the API its kind and puts it on one line.
func classify(err error) error {
	reply, ok := errors.AsType[*azcore.ResponseError](err)
	if !ok {
		return err
	}
	// Resource Manager wraps its errors in an object, and the DNS services do not.
	var body struct {
		Message string
		Error   struct{ Message string }
	}
	if payload, err := runtime.Payload(reply.RawResponse); err == nil {
		_ = json.Unmarshal(payload, &body) // If this fails, the status is shown alone.
	}
	message := cmp.Or(body.Message, body.Error.Message, http.StatusText(reply.StatusCode))
	err = fmt.Errorf("HTTP %s", oneLine(fmt.Sprintf("%d %s from Azure: %s", reply.StatusCode, reply.ErrorCode, message)))
	status := reply.StatusCode
	switch {
	case status == http.StatusTooManyRequests:
		return provider.Throttled(err, pace.RetryAfter(reply.RawResponse.Header))
	case reply.ErrorCode == "NoRegisteredProviderFound", reply.ErrorCode == "InvalidResourceType":
		return provider.Denied(fmt.Errorf("%w: %w", errNoService, err))
	case reply.ErrorCode == "ScopeLocked", reply.ErrorCode == "RequestDisallowedByPolicy":
		// A lock or a policy may cover this one record set, so the others are still worth sending.
		return provider.Rejected(err)
	case reply.ErrorCode == "NotFound":
		// The record set is gone. A missing zone or resource group has another code.
		return provider.Conflict(err)
	case reply.ErrorCode == "ReadOnlyDisabledSubscription",
		status == http.StatusUnauthorized, status == http.StatusForbidden, status == http.StatusNotFound:
		return provider.Denied(err)
	case status == http.StatusPreconditionFailed, status == http.StatusConflict:
		return provider.Conflict(err)
	case status == http.StatusBadRequest:
		return provider.Rejected(err)
	}
	return err
}

// absent reports whether the error of a GET says that the zone holds no such set. A name that
// Azure calls invalid, such as "a-*", cannot hold one.
func absent(err error) bool {
	reply, ok := errors.AsType[*azcore.ResponseError](err)
	return ok && slices.Contains([]string{"NotFound", "ResourceNotFound", "BadRequest"}, reply.ErrorCode)
}

// oneLine joins the lines of an error message, and drops the rows of dashes that the SDK puts between them.
func oneLine(text string) string {
	rule := func(word string) bool { return strings.HasPrefix(word, "----") }
	return strings.Join(slices.DeleteFunc(strings.Fields(text), rule), " ")
}
