package cli

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hostmaster-dns/hostmaster/pkg/controller"
	"github.com/hostmaster-dns/hostmaster/test/lab"
)

// scene starts a BIND for testdata/ingresses.yaml, and returns the flags for both.
func scene(t *testing.T) (*lab.BIND, []string) {
	owned := func(name, address, owner, resource string) []string {
		return []string{
			name + " 300 A " + address,
			fmt.Sprintf(`a-%s 300 TXT "heritage=external-dns,external-dns/owner=%s,external-dns/resource=ingress/%s"`, name, owner, resource),
		}
	}
	bind, err := lab.StartBIND(lab.BINDOptions{Zones: []string{"example.com", "example.org"}, Records: slices.Concat(
		[]string{"example.com 300 A 192.0.2.1"},
		owned("cart.example.com", "192.0.2.9", "blue", "shop/cart"),
		owned("same.example.com", "192.0.2.10", "blue", "shop/cart"),
		owned("posts.example.com", "192.0.2.20", "blue", "blog/posts"),
		owned("gone.example.com", "192.0.2.30", "blue", "blog/gone"),
		owned("theirs.example.com", "192.0.2.40", "green", "blog/posts"),
	)})
	require.NoError(t, err)
	t.Cleanup(bind.Close)
	return bind, append(bind.Flags(), "--manifests=testdata/ingresses.yaml", "--txt-owner-id=blue")
}

func TestGolden(t *testing.T) {
	bind, flags := scene(t)
	for file, line := range map[string]string{
		"plan.txt":              "plan",
		"plan.json":             "plan --output=json",
		"list.txt":              "list",
		"list-zone.txt":         "list --in-zone=Example.org.",
		"list.json":             "list --output=json -n blog",
		"plan.md":               "plan --output=markdown",
		"explain.json":          "explain same.example.com --output=json",
		"adopt.json":            "adopt example.com --dry-run --output=json",
		"plan-color.txt":        "plan --color=always --domain-filter=cart.example.com",
		"plan-held.txt":         "plan --policy=create-only --domain-filter=example.com",
		"explain-pending.txt":   "explain https://Cart.Example.com:8443/checkout",
		"explain-taken.txt":     "explain same.example.com",
		"explain-filtered.txt":  "explain other.example.com",
		"explain-unclaimed.txt": "explain gone.example.com",
		"explain-ingress.txt":   "explain blog/posts",
		"adopt.txt":             "adopt example.com same.example.com --dry-run",
	} {
		t.Run(file, func(t *testing.T) {
			got := execute(t, nil, append(strings.Fields(line), flags...)...)
			assert.Equal(t, outcome{stdout: got.stdout}, got)
			golden(t, "testdata/golden/"+file, got.stdout)
		})
	}
	counts, err := bind.Counts()
	require.NoError(t, err)
	assert.Zero(t, counts.Updates)
}

func TestPlanStatus(t *testing.T) {
	bind, flags := scene(t)
	plan := append([]string{"plan", "--detailed-exitcode"}, flags...)
	assert.Equal(t, 2, execute(t, nil, plan...).status)

	require.Zero(t, execute(t, nil, append(flags, "--once")...).status)
	got := execute(t, nil, plan...)
	assert.Zero(t, got.status)
	assert.Contains(t, got.stdout, "Plan: 0 to create, 0 to update, 0 to delete; 0 held, 5 skipped.")
	got = execute(t, nil, append(plan, "--fail-on-problems")...)
	assert.Equal(t, 3, got.status)
	assert.Contains(t, got.stderr, "the plan has 5 problems")

	// What could not be read must never look like nothing to do.
	got = execute(t, nil, append(plan, "--manifests="+writeFile(t, "broken.yaml", "kind: ["))...)
	assert.Equal(t, 1, got.status)
	assert.Contains(t, got.stdout+got.stderr, "broken.yaml")
	bind.Kill()
	got = execute(t, nil, plan...)
	assert.Equal(t, 1, got.status)
	assert.Contains(t, got.stdout, "ZoneUnavailable")
	assert.NotContains(t, got.stdout, "No changes")
}

func TestOperatorCommandsNameWhatIsMissing(t *testing.T) {
	for line, want := range map[string]string{
		"explain":                             "name a DNS name or an object",
		"explain a.example.com b.example.com": "stray word after NAME",
		"explain shop/none":                   "there is no object shop/none",
		"explain ing/shop/none":               "KIND/NAMESPACE/NAME, where --source reads these kinds: ingress",
		"adopt":                               "name what to adopt",
		"adopt a.example.com --all":           "in one of two ways",
		"release --policy=upsert-only":        "deletes nothing",
		"plan --domain-owner=example.com":     "--domain-owner: ",
		"plan --from-deployment=name":         "NAMESPACE/NAME",
		"adopt a..example.com":                `"a..example.com" is not a DNS name`,
		"adopt a.example.com --registry=noop": "--registry=noop",
		"plan --with=missing.yaml":            "missing.yaml",
		"run --output=json":                   `--output is a flag of "hostmaster plan"`,
		"plna":                                `"plna" is not a command`,
	} {
		got := execute(t, nil, append(strings.Fields(line), local...)...)
		assert.Equal(t, 1, got.status, line)
		assert.Contains(t, got.stderr, want, line)
	}
}

func TestACommandWithoutSettingsSaysWhereToGetThem(t *testing.T) {
	got := execute(t, nil, "explain", "www.example.com")
	assert.Equal(t, 1, got.status)
	assert.Contains(t, got.stderr, "give --from-deployment=NAMESPACE/NAME")
}

func TestALineCannotCarryTerminalCodes(t *testing.T) {
	out := &page{}
	out.line(red, "%s", "one\n\x1b[2Jtwo")
	assert.Equal(t, `one\n\x1b[2Jtwo`+"\n", out.String())
}

func TestProgressShowsOnlyWhenReadingIsSlow(t *testing.T) {
	for takes, want := range map[time.Duration]string{
		900 * time.Millisecond:  "",
		1500 * time.Millisecond: "\r\x1b[K(1s) Reading objects and zones: 1 zone and 0 single names so far\r\x1b[K",
	} {
		synctest.Test(t, func(t *testing.T) {
			ctx, cancel := context.WithTimeout(t.Context(), takes)
			defer cancel()
			var terminal bytes.Buffer
			reads := &readCounter{}
			reads.count(controller.Call{Operation: controller.OperationList})
			showProgress(ctx, &terminal, reads.String)
			assert.Equal(t, want, terminal.String())
		})
	}
}
