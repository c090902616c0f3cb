package google

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"google.golang.org/api/googleapi"

	"github.com/hostmaster-dns/hostmaster/pkg/provider"
	"github.com/hostmaster-dns/hostmaster/pkg/provider/internal/pace"
)

// classify gives an error of the API its kind and puts it on one line. What "not found" means
// depends on the call: a set that is gone for a write, a zone or project for a read.
func classify(err error, notFound func(error) error) error {
	reply, ok := errors.AsType[*googleapi.Error](err)
	if !ok {
		return err
	}
	because := func(reasons ...string) bool {
		return slices.ContainsFunc(reply.Errors, func(item googleapi.ErrorItem) bool { return slices.Contains(reasons, item.Reason) })
	}
	err = fmt.Errorf("HTTP %d from Cloud DNS: %s", reply.Code, oneLine(cmp.Or(reply.Message, http.StatusText(reply.Code))))
	code := reply.Code
	switch {
	case code == http.StatusTooManyRequests, because("rateLimitExceeded", "userRateLimitExceeded"):
		return provider.Throttled(err, pace.RetryAfter(reply.Header))
	case code == http.StatusConflict, code == http.StatusPreconditionFailed:
		return provider.Conflict(err)
	case because("cnameResourceRecordSetConflict"):
		// A CNAME is never planned beside other records, so the name holds more than was read.
		return provider.Conflict(err)
	case code == http.StatusNotFound:
		return notFound(err)
	case code == http.StatusBadRequest, code == http.StatusRequestEntityTooLarge, because("quotaExceeded"):
		return provider.Rejected(err)
	case code == http.StatusUnauthorized, code == http.StatusForbidden:
		return provider.Denied(err)
	}
	return err
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }
