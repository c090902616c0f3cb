package cli

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// peerFlag is one of ExternalDNS's flags.
type peerFlag struct{ name, kind, value string }

func peerFlags(t *testing.T) []peerFlag {
	text, err := os.ReadFile("testdata/externaldns-flags.txt")
	require.NoError(t, err)
	var flags []peerFlag
	for line := range strings.Lines(string(text)) {
		if fields := append(strings.Fields(line), ""); fields[0] != "#" {
			flags = append(flags, peerFlag{fields[0], fields[1], fields[2]})
		}
	}
	require.Greater(t, len(flags), 150)
	return flags
}

func findInert(set *flagSet, name string) (*section, *inertFlag) {
	for _, s := range set.sections {
		if i := slices.IndexFunc(s.inert, func(flag *inertFlag) bool { return flag.name == name }); i >= 0 {
			return s, s.inert[i]
		}
	}
	return nil, nil
}

// Changing the image is the whole migration only if every flag is known here and written alike.
func TestEveryExternalDNSFlagIsKnown(t *testing.T) {
	for _, peer := range peerFlags(t) {
		t.Run(peer.name, func(t *testing.T) {
			_, set := parseRun(t, nil)
			require.NotNil(t, set.app.GetFlag(peer.name))
			flag := set.app.GetFlag(peer.name).Model()
			assert.Equal(t, peer.kind == "switch", flag.IsBoolFlag(), "a switch")
			if peer.kind == "list" {
				assert.True(t, isRepeatable(flag.Value), "repeatable")
			}

			// A chart may spell a default out, and that never stops the start.
			arg, value := "--"+peer.name+"="+peer.value, peer.value
			if peer.kind == "switch" {
				if arg = "--" + peer.name; value == "" {
					arg, value = "--no-"+peer.name, "0"
				}
			}
			if value == "" {
				return
			}
			_, byArgument := parseRun(t, nil, arg)
			_, byVariable := parseRun(t, map[string]string{set.variable(peer.name): value})
			for _, set := range []*flagSet{byArgument, byVariable} {
				assert.True(t, set.Given(peer.name))
				for _, s := range set.sections {
					assert.NoError(t, s.refusal())
				}
			}
		})
	}
}

// Each flag works, or leaves the records as they are, or stops the start under its own name.
func TestEveryInertFlagIsHarmlessOrRefused(t *testing.T) {
	want := changesOf(t, local)
	require.NotEmpty(t, want)
	for _, peer := range peerFlags(t) {
		_, set := parseRun(t, nil)
		s, flag := findInert(set, peer.name)
		if flag == nil {
			continue
		}
		t.Run(peer.name, func(t *testing.T) {
			arg := "--" + peer.name
			if peer.kind != "switch" {
				arg += "=other"
			} else if peer.value == "true" {
				arg = "--no-" + peer.name
			}
			if !flag.refused || s.topics != nil {
				assert.Equal(t, want, changesOf(t, with(arg)))
			}
			if flag.refused {
				args := with(arg)
				if s.topics != nil {
					args = with(arg, "--provider="+s.topics[0])
				}
				got := execute(t, nil, args...)
				assert.Equal(t, 1, got.status)
				assert.Contains(t, got.stderr, "--"+peer.name+" is not supported: ")
			}
		})
	}
}

// A provider's section has its own inert flags. Any other must be for what is not built in, or for a cache.
func TestNoFlagOfABuiltInSourceIsInert(t *testing.T) {
	unrelated := []string{
		"connector-source-", "gloo-", "skipper-",
		"alibaba-cloud-", "aws-sd-", "dynamodb-", "exoscale-", "godaddy-", "ns1-", "oci-", "ovh-",
		"provider-cache-time", "txt-cache-interval",
	}
	_, set := parseRun(t, nil)
	for _, peer := range peerFlags(t) {
		if s, flag := findInert(set, peer.name); flag != nil && s.topics == nil {
			assert.True(t, slices.ContainsFunc(unrelated, func(start string) bool { return strings.HasPrefix(peer.name, start) }),
				"--%s does nothing", peer.name)
		}
	}
	assert.Contains(t, set.app.GetFlag("listen-endpoint-events").Model().Help, "always goes out at once")
}

// changesOf returns the sorted log lines that name a record, without their times.
func changesOf(t *testing.T, args []string) []string {
	got := execute(t, nil, args...)
	require.Zero(t, got.status, got.stderr)
	var changes []string
	for line := range strings.Lines(got.stderr) {
		if _, rest, _ := strings.Cut(line, " "); strings.Contains(rest, ".example.com") {
			changes = append(changes, rest)
		}
	}
	slices.Sort(changes)
	return changes
}

func TestTypesThatNoIngressAsksForAreAccepted(t *testing.T) {
	assert.Equal(t, changesOf(t, local), changesOf(t, with(
		"--managed-record-types=A", "--managed-record-types=aaaa,CNAME", "--managed-record-types=NS,TXT,SRV,MX,PTR", "--exclude-record-types=PTR")))
}

func TestOtherSourcesGiveTheSafeOrder(t *testing.T) {
	for _, name := range []string{"ambassador-host", "gloo-proxy", "fake"} {
		got := execute(t, nil, with("--source="+name, "--source=ingress", "--txt-owner-id=blue")...)
		assert.Equal(t, 1, got.status)
		assert.Regexp(t, "--source="+name+" is not built in.*--source=unstructured.*side by side"+
			".*a new --txt-owner-id and --migrate-from-txt-owner=blue.*only then take Hostmaster's sources off ExternalDNS", got.stderr)
	}
}
