package pace

import (
	"context"
	"errors"
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hostmaster-dns/hostmaster/pkg/provider"
)

func TestPageSitsOutAThrottle(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		began, calls := time.Now(), 0
		page, err := Page(t.Context(), func() (int, error) {
			if calls++; calls < 3 {
				return 0, provider.Throttled(errors.New("busy"), RetryAfter(http.Header{"Retry-After": {"7"}}))
			}
			return 42, nil
		})
		require.NoError(t, err)
		assert.Equal(t, 42, page)
		assert.Equal(t, 14*time.Second, time.Since(began))
	})
}

func TestAnEmptyBucketIsAThrottle(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	draw := Every(time.Hour)
	require.NoError(t, Wait(ctx, draw))
	kind, _ := provider.Classify(Wait(ctx, draw))
	assert.Equal(t, provider.FailureThrottled, kind)
}
