package providertest_test

import (
	"context"
	"os"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/provider"
	"github.com/hostmaster-dns/hostmaster/pkg/provider/inmemory"
	"github.com/hostmaster-dns/hostmaster/pkg/provider/providertest"
)

// flawed is a sound zone but for the flaw that the named case is to find.
type flawed struct {
	provider.Zone
	flaw string
}

func (z flawed) Zones(context.Context) ([]provider.Zone, error) { return []provider.Zone{z}, nil }

func (z flawed) List(ctx context.Context, add func(endpoint.Record)) (string, error) {
	listed := 0
	_, err := z.Zone.List(ctx, func(set endpoint.Record) {
		if listed++; z.flaw == "Paging" && listed > 300 {
			return
		}
		if z.flaw == "TXT" && set.Type == endpoint.RecordTypeTXT {
			set.Values[0] = set.Values[0][:min(255, len(set.Values[0]))]
		}
		if z.flaw == "RecordTypes" && set.Type == endpoint.RecordTypeMX {
			set.Values[0] += "."
		}
		add(set)
	})
	return "", err
}

func (z flawed) Apply(ctx context.Context, changes []endpoint.Change) error {
	switch {
	case z.flaw == "Refused" && len(changes) > 1: // not atomic
		if err := z.Zone.Apply(ctx, changes[:1]); err != nil {
			return err
		}
		return z.Apply(ctx, changes[1:])
	case z.flaw == "StaleOwnership":
		for i := range changes {
			changes[i].Unchanged = nil
		}
	case z.flaw == "StaleWrite":
		if err := z.Zone.Apply(ctx, changes); err != nil {
			return provider.Rejected(err)
		}
		return nil
	}
	return z.Zone.Apply(ctx, changes)
}

// A run that is to fail needs a process of its own.
func TestFlawsAreFound(t *testing.T) {
	const variable = "PROVIDERTEST_FLAW"
	if flaw := os.Getenv(variable); flaw != "" {
		p, err := inmemory.New(inmemory.Config{Zones: []string{"example.com"}})
		require.NoError(t, err)
		zones, err := p.Zones(t.Context())
		require.NoError(t, err)
		providertest.Run(t, providertest.Config{Open: func(*testing.T) provider.Provider { return flawed{zones[0], flaw} }})
		return
	}
	for _, flaw := range []string{"None", "Paging", "TXT", "RecordTypes", "Refused", "StaleOwnership", "StaleWrite"} {
		cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
		cmd.Env = append(os.Environ(), variable+"="+flaw)
		output, err := cmd.CombinedOutput()
		if flaw == "None" {
			require.NoError(t, err, "%s", output)
		} else {
			assert.Contains(t, string(output), "--- FAIL: "+t.Name()+"/"+flaw+" ")
		}
	}
}
