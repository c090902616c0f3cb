package crd

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hostmaster-dns/hostmaster/endpoint"
)

func TestWhatAStatusSaysOfGenerationTwo(t *testing.T) {
	const observed = `{"observedGeneration": 2, "conditions": `
	for status, want := range map[string]endpoint.Acknowledgement{
		`null`:                      endpoint.NotAcknowledged,
		`"of another form"`:         endpoint.NotAcknowledged,
		`{"observedGeneration": 1}`: endpoint.NotAcknowledged,
		`{"observedGeneration": 2}`: endpoint.AcknowledgedGeneration,

		observed + `"of another form"}`:                                               endpoint.AcknowledgedGeneration,
		observed + `[{"type": "Ready", "status": "False", "observedGeneration": 2}]}`: endpoint.AcknowledgedGeneration,
		observed + `[{"type": "Ready", "status": "True", "observedGeneration": 1}]}`:  endpoint.AcknowledgedGeneration,
		observed + `[{"type": "Ready", "status": "True", "observedGeneration": 2}]}`:  endpoint.AcknowledgedReady,
	} {
		var object DNSEndpoint
		require.NoError(t, json.Unmarshal([]byte(`{"status": `+status+`}`), &object), status)
		assert.Equal(t, want, object.Status.acknowledges(2), status)
	}
}
