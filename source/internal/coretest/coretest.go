// Package coretest runs the tables of tests of the kinds below source.
package coretest

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/source"
)

// Object returns the manifest of an object in the core group. Metadata and rest are the insides of
// YAML flow mappings, in which "dns/" stands for the annotation prefix.
func Object(kind, name, metadata, rest string) string {
	text := fmt.Sprintf("---\n{apiVersion: v1, kind: %s, metadata: {name: %s, %s}, %s}\n", kind, name, metadata, rest)
	return strings.ReplaceAll(text, "dns/", "external-dns.kubernetes.io/")
}

// Custom is [Object] for any apiVersion. The ID is namespace/name, and annotations the inside of a mapping.
func Custom(apiVersion, kind, id, annotations, rest string) string {
	namespace, name, _ := strings.Cut(id, "/")
	text := Object(kind, name, fmt.Sprintf("namespace: %q, annotations: {%s}", namespace, annotations), rest)
	return strings.Replace(text, "apiVersion: v1", "apiVersion: "+apiVersion, 1)
}

// Node returns the manifest of a Node. The addresses are separated by spaces. Those in 192.0.2.0/24 are
// ExternalIPs, and all others InternalIPs. Ready is the status of that condition, or empty for none.
func Node(name, metadata, spec, addresses, ready string) string {
	var entries []string
	for address := range strings.FieldsSeq(addresses) {
		addressType := "InternalIP"
		if strings.HasPrefix(address, "192.0.2.") {
			addressType = "ExternalIP"
		}
		entries = append(entries, fmt.Sprintf("{type: %s, address: %q}", addressType, address))
	}
	status := "addresses: [" + strings.Join(entries, ", ") + "]"
	if ready != "" {
		status += fmt.Sprintf(", conditions: [{type: Ready, status: %q}]", ready)
	}
	return Object("Node", name, metadata, "spec: {"+spec+"}, status: {"+status+"}")
}

// Open returns the objects of a manifest.
func Open(t *testing.T, options source.Options, manifest string) *source.Objects {
	t.Helper()
	path := filepath.Join(t.TempDir(), "objects.yaml")
	require.NoError(t, os.WriteFile(path, []byte(manifest), 0o600))
	objects, err := source.FromManifests([]string{path}, options)
	require.NoError(t, err)
	return objects
}

// Want checks all that the objects claim, as [Lines] shows it. Explain, which reads whole objects
// where a watch has trimmed ones, must come to the same claims.
func Want(t *testing.T, objects *source.Objects, want []string) {
	t.Helper()
	var got []string
	for resource, claim := range Claims(t, objects) {
		got = append(got, Lines(claim)...)
		traces, err := objects.Explain(t.Context(), resource)
		require.NoError(t, err)
		require.Len(t, traces, 1, "%s: %s", resource, claim.Problem)
		assert.Equal(t, claim, traces[0].Claim)
	}
	assert.ElementsMatch(t, want, got)
}

// Claims returns the claims that a watcher has once it is synced, by resource.
func Claims(t *testing.T, watcher source.Watcher) map[string]*endpoint.Claim {
	t.Helper()
	claims := map[string]*endpoint.Claim{}
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	require.NoError(t, watcher.Watch(ctx, func(update source.Update) {
		claims[update.Resource] = update.Claim
		if update.Claim == nil {
			delete(claims, update.Resource)
		}
	}, stop))
	return claims
}

// Lines shows a claim: each record set, each name without an address, and all that is wrong.
func Lines(claim *endpoint.Claim) []string {
	if claim == nil {
		return nil
	}
	if claim.Problem != "" {
		return []string{"problem: " + claim.Problem}
	}
	var lines []string
	for _, e := range claim.Endpoints() {
		record := endpoint.Record{
			Name: e.DNSName, Type: e.RecordType, TTL: e.RecordTTL, Values: e.Targets,
			SetIdentifier: e.SetIdentifier, Properties: e.ProviderSpecific,
		}
		lines = append(lines, record.String())
	}
	lost := slices.Clone(claim.Extras().UnknownNames)
	if len(claim.Targets) == 0 {
		lost = append(lost, claim.Names...)
	}
	for _, record := range claim.Records {
		if len(record.Values) == 0 {
			lost = append(lost, record.Name)
		}
	}
	for _, name := range lost {
		lines = append(lines, fmt.Sprintf("%s waits (%s)", name, claim.Extras().WhyNoAddress))
	}
	for _, warning := range claim.Extras().Warnings {
		field, _, _ := strings.Cut(warning.Message, ":")
		lines = append(lines, "warning: "+field)
	}
	return lines
}
