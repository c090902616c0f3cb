package cli

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hostmaster-dns/hostmaster/pkg/internal/leader"
	"github.com/hostmaster-dns/hostmaster/pkg/notify"
)

func parseNotify(t *testing.T, args ...string) *notifyCommand {
	t.Helper()
	entry, rest, err := chooseCommand(append([]string{"notify"}, args...))
	require.NoError(t, err)
	noVariables := func(string) string { return "" }
	require.NoError(t, bindCommand(entry).parse(rest, noVariables))
	c := entry.command.(*notifyCommand)
	require.NoError(t, c.check(&process{Program: Program{Getenv: noVariables}}))
	return c
}

func TestNotifyDefaults(t *testing.T) {
	c := parseNotify(t)
	assert.Equal(t, notify.Options{Concurrent: 4, RateLimitInterval: 5 * time.Minute}, c.options)
	assert.Equal(t, []string{":9090", ":9292", ":9440", ":8080"}, []string{c.eventsAddr, c.receiverAddr, c.healthAddr, c.metricsAddr})
	assert.Equal(t, logFlags{level: "info", format: "json"}, c.log)
	assert.Equal(t, leaderFlags{options: leader.Options{
		LeaseDuration: 35 * time.Second, RenewDeadline: 30 * time.Second, RetryPeriod: 5 * time.Second, ReleaseOnCancel: true,
	}}, c.leader)
}

func TestNotifyGatesAsPeopleTypeThem(t *testing.T) {
	for _, args := range [][]string{
		{"--feature-gates", "CacheSecretsAndConfigMaps = True, DisableConfigWatchers=1,"},
		{"--feature-gates=CacheSecretsAndConfigMaps=true", "--feature-gates=", "--feature-gates=DisableConfigWatchers=true"},
	} {
		options := parseNotify(t, args...).options
		assert.True(t, options.CacheSecrets && options.DisableSecretWatch, args)
	}
}

func TestNotifyRefusesBadFlags(t *testing.T) {
	for arg, want := range map[string]string{
		"--feature-gates=Unknown=true":              `"Unknown" is not a gate`,
		"--feature-gates=DisableConfigWatchers":     "write DisableConfigWatchers=true",
		"--feature-gates=DisableConfigWatchers=yes": "write DisableConfigWatchers=true",
		"--watch-all-namespaces=false":              "RUNTIME_NAMESPACE",
		"--log-level=verbose":                       "--log-level",
		"--log-encoding=text":                       "--log-encoding",
		"--trusted-namespace=team-*":                "neither the name of a namespace",
		"--concurrent=0":                            "--concurrent must be at least 1",
		"--rate-limit-interval=300":                 "is not a duration",
		"--events-addr=http://notify":               "--events-addr is an address to listen on",
		"--receiverAddr=":                           "--receiverAddr is an address to listen on",
		"--health-addr=9440":                        "--health-addr is an address to listen on",
	} {
		got := execute(t, nil, "notify", "--kubeconfig="+t.TempDir()+"/absent", arg)
		assert.Equal(t, 1, got.status, arg)
		assert.Contains(t, got.stderr, want)
		assert.Equal(t, 1, strings.Count(got.stderr, "\n"), got.stderr)
	}
}
