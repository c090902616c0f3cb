package coredns

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/hostmaster-dns/hostmaster/pkg/provider"
	"github.com/hostmaster-dns/hostmaster/pkg/provider/internal/timeout"
)

func classify(urls []string, cause error) error {
	code := status.Code(cause)
	if known, ok := errors.AsType[rpctypes.EtcdError](cause); ok {
		code = known.Code()
	}
	if errors.Is(cause, context.DeadlineExceeded) {
		cause = fmt.Errorf("no answer; check that etcd is running and that the certificates are right: %w", cause)
	}
	err := fmt.Errorf("etcd at %s: %w", strings.Join(urls, ","), cause)
	switch {
	case code == codes.DeadlineExceeded, errors.Is(cause, rpctypes.ErrTimeout),
		errors.Is(cause, rpctypes.ErrTimeoutDueToLeaderFail), errors.Is(cause, rpctypes.ErrTimeoutDueToConnectionLost):
		return timeout.Wrap(err)
	case errors.Is(cause, rpctypes.ErrTooManyRequests):
		return provider.Throttled(err, 0)
	case code == codes.PermissionDenied, code == codes.Unauthenticated, errors.Is(cause, rpctypes.ErrNoSpace),
		errors.Is(cause, rpctypes.ErrAuthFailed), errors.Is(cause, rpctypes.ErrUserEmpty):
		return provider.Denied(err)
	case code == codes.InvalidArgument, code == codes.ResourceExhausted: // too many operations, or too large
		return provider.Rejected(err)
	}
	return err
}
