package cloudflare

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/hostmaster-dns/hostmaster/pkg/provider"
	"github.com/hostmaster-dns/hostmaster/pkg/provider/internal/pace"
)

// problem is one of Cloudflare's errors. The cause of a validation error is in its chain.
type problem struct {
	Code    int       `json:"code"`
	Message string    `json:"message"`
	Chain   []problem `json:"error_chain"`
}

func classify(request *http.Request, response *http.Response, problems []problem) error {
	status := response.StatusCode
	parts := []string{fmt.Sprintf("HTTP %d", status)}
	var codes []int
	for len(problems) > 0 {
		p := problems[0]
		parts = append(parts, fmt.Sprintf("%s (%d)", p.Message, p.Code))
		codes = append(codes, p.Code)
		problems = slices.Concat(p.Chain, problems[1:])
	}
	has := func(wanted ...int) bool {
		return slices.ContainsFunc(codes, func(code int) bool { return slices.Contains(wanted, code) })
	}

	err := errors.New(hideCredentials(request, strings.Join(parts, ": ")))
	switch {
	case status == http.StatusTooManyRequests:
		return provider.Throttled(err, pace.RetryAfter(response.Header))
	case status >= http.StatusInternalServerError:
		return err
	case has(81044, 81053, 81054, 81057, 81058): // no such record, host taken, duplicate
		return provider.Conflict(err)
	case status == http.StatusUnauthorized, status == http.StatusForbidden, status == http.StatusNotFound,
		has(1001, 6003, 7003, 9103, 9106, 9109, 10000, 10001): // no such zone, bad credentials
		return provider.Denied(err)
	case len(codes) > 0, status == http.StatusRequestEntityTooLarge:
		return provider.Rejected(err)
	default:
		return err
	}
}
