package cli

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// local is a whole command line that needs no server.
var local = []string{"--provider=inmemory", "--inmemory-zone=example.com", "--manifests=../../examples/ingresses.yaml", "--once"}

type outcome struct {
	status         int
	stdout, stderr string
}

func execute(t *testing.T, env map[string]string, args ...string) outcome {
	var stdout, stderr bytes.Buffer
	program := Program{Version: "v1.2.3", Stdout: &stdout, Stderr: &stderr, Getenv: func(name string) string { return env[name] }}
	status := program.Run(t.Context(), args)
	return outcome{status, stdout.String(), stderr.String()}
}

// with returns local, in which extra replaces the flags of the same names.
func with(extra ...string) []string {
	return append(slices.DeleteFunc(slices.Clone(local), func(arg string) bool {
		name, _, _ := strings.Cut(arg, "=")
		return slices.ContainsFunc(extra, func(other string) bool { return strings.HasPrefix(other, name+"=") })
	}), extra...)
}

func parseRun(t *testing.T, env map[string]string, args ...string) (*runCommand, *flagSet) {
	t.Helper()
	entry, rest, err := chooseCommand(args)
	require.NoError(t, err)
	flags := bindCommand(entry)
	require.NoError(t, flags.parse(rest, func(name string) string { return env[name] }))
	return entry.command.(*runCommand), flags
}

func writeFile(t *testing.T, name, text string) string {
	path := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func TestRunIsTheDefaultCommand(t *testing.T) {
	for _, args := range [][]string{local, append([]string{"run"}, local...)} {
		got := execute(t, nil, args...)
		assert.Zero(t, got.status, got.stderr)
		for _, text := range []string{"shop.example.com", "192.0.2.10", "2001:db8::10", "news.example.com"} {
			assert.Contains(t, got.stderr, text)
		}
	}
}

func TestBadInputStopsTheStartWithOneLine(t *testing.T) {
	for args, want := range map[string]string{
		"--intervall=1m":                          "--intervall is not a flag",
		"-interval=1m":                            "-interval needs two dashes",
		"--interval=60":                           "--interval: the value is not a duration",
		"--interval=-1m":                          "--interval: the value is not a duration",
		"--interval=0s":                           "--interval must be above zero",
		"--interval":                              "--interval",
		"--interval=1m;--interval=2m":             "--interval: it can be given only once",
		"--concurrent=many":                       "--concurrent: the value is not a whole number",
		"--concurrent=1.5":                        "--concurrent: the value is not a whole number",
		"--concurrent=0":                          "--concurrent must be at least 1",
		"--dry-run=maybe":                         "--dry-run: the value is neither",
		"--dry-run;true":                          "stray word after --dry-run",
		"run":                                     "the command comes before the flags",
		"--policy=all":                            "--policy: the value is none of sync, ",
		"--provider=":                             "--provider is needed",
		"--source=ingres":                         "did you mean ingress?",
		"--source=HTTPRoute":                      "did you mean gateway-httproute?",
		"--source=dnsendpoint":                    "did you mean crd?",
		"--source=gateway":                        "choose from ingress, service, ",
		"--provider=ovh":                          "--provider=ovh is not built in",
		"--registry=dynamodb":                     "--registry=dynamodb is not supported",
		"--inmemory-zone=":                        "needs an --inmemory-zone",
		"--domain-filter=a..b":                    "--domain-filter: ",
		"--exclude-domains=a..b":                  "--exclude-domains: ",
		"--regex-domain-filter=(":                 "--regex-domain-filter: ",
		"--regex-domain-exclusion=(":              "--regex-domain-exclusion: ",
		"--label-filter=a in (":                   "--label-filter",
		"--annotation-filter=a in (":              "--annotation-filter",
		"--fqdn-template={{.Name":                 "--fqdn-template",
		"--target-net-filter=10.0.0.0/33":         "--target-net-filter",
		"--txt-owner-id=a,b":                      "--txt-owner-id: ",
		"--txt-prefix=a.;--txt-suffix=-b":         "give --txt-prefix or --txt-suffix, not both",
		"--txt-encrypt-enabled":                   "--txt-encrypt-enabled needs an AES key in --txt-encrypt-aes-key",
		"--managed-record-types=AAA":              `--managed-record-types: "AAA" is not a record type`,
		"--exclude-record-types=A,AAAA,CNAME":     "nothing could be published",
		"--source=crd;--crd-source-apiversion=v1": "--crd-source-apiversion",
		"--create-ptr":                            "--create-ptr needs --managed-record-types=PTR",
		"--metrics-address=7979":                  "--metrics-address is an address to listen on",
		"--log-format=text;--log-encoding=json":   "disagree",
		"--manifests=missing\x1b[2J.yaml":         `missing\x1b[2J.yaml`,
		"@missing.args":                           "missing.args",
		"--ingress-class=a;--annotation-filter=kubernetes.io/ingress.class=b": "--ingress-class",
	} {
		t.Run(args, func(t *testing.T) {
			got := execute(t, nil, with(strings.Split(args, ";")...)...)
			assert.Equal(t, 1, got.status)
			assert.Contains(t, got.stderr, want)
			assert.Equal(t, 1, strings.Count(got.stderr, "\n"), got.stderr)
		})
	}
}

func TestVariables(t *testing.T) {
	c, _ := parseRun(t, map[string]string{
		"EXTERNAL_DNS_TXT_OWNER_ID":  "from-a-secret\n",
		"EXTERNAL_DNS_TXT_PREFIX":    "loses.",
		"EXTERNAL_DNS_INTERVAL":      "",
		"EXTERNAL_DNS_DRY_RUN":       "1",
		"EXTERNAL_DNS_EVENTS":        "false",
		"EXTERNAL_DNS_DOMAIN_FILTER": "example.com\r\nexample.org\n",
		"EXTERNAL_DNS_SERVICE_HOST":  "192.0.2.1",
		"EXTERNAL_DNS_PORT":          "tcp://192.0.2.1:7979",
	}, "--txt-prefix=wins.")
	assert.Equal(t, "from-a-secret", c.owner.config.OwnerID)
	assert.Equal(t, "wins.", c.owner.config.Prefix)
	assert.Equal(t, time.Minute, c.loop.options.Interval)
	assert.True(t, c.loop.options.DryRun)
	assert.False(t, c.loop.events)
	assert.Equal(t, []string{"example.com", "example.org"}, c.loop.domains)

	got := execute(t, map[string]string{"EXTERNAL_DNS_INTERVAL": "soon"}, local...)
	assert.Contains(t, got.stderr, "--interval (EXTERNAL_DNS_INTERVAL): ")
}

func TestSwitches(t *testing.T) {
	for arg, want := range map[string]bool{"--events": true, "--events=true": true, "--events=false": false, "--no-events": false} {
		c, _ := parseRun(t, nil, arg)
		assert.Equal(t, want, c.loop.events, arg)
	}
}

func TestArgumentFiles(t *testing.T) {
	const clean = "# a comment\n--txt-owner-id=one\n\n  --interval=2d \n"
	utf16 := "\xff\xfe" + strings.Join(strings.Split(clean, ""), "\x00") + "\x00"
	for _, text := range []string{clean, "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"), utf16} {
		c, _ := parseRun(t, nil, "@"+writeFile(t, "args", text))
		assert.Equal(t, "one", c.owner.config.OwnerID)
		assert.Equal(t, 48*time.Hour, c.loop.options.Interval)
	}
	got := execute(t, nil, "@"+writeFile(t, "args", strings.Repeat("#", maxArgumentFile+1)))
	assert.Contains(t, got.stderr, "larger than 1 MiB")
}

func TestTheCommandLineWinsOverAFile(t *testing.T) {
	file := "@" + writeFile(t, "args", "--txt-owner-id=file\n--dry-run\n--domain-filter=a.com\n--domain-filter=b.com\n--txt-prefix\nfile.\n")
	typed := []string{"--txt-owner-id=typed", "--no-dry-run", "--domain-filter=c.com"}
	for _, args := range [][]string{append([]string{file}, typed...), append(slices.Clone(typed), file)} {
		c, _ := parseRun(t, map[string]string{"EXTERNAL_DNS_TXT_PREFIX": "variable."}, args...)
		assert.Equal(t, "typed", c.owner.config.OwnerID)
		assert.False(t, c.loop.options.DryRun)
		assert.Equal(t, []string{"c.com"}, c.loop.domains)
		assert.Equal(t, "file.", c.owner.config.Prefix)
	}
	assert.Contains(t, execute(t, nil, with(file, "--domain-filter=example.com")...).stderr, "--domain-filter on the command line replaces")
}

func TestWaysToWriteAValue(t *testing.T) {
	for _, line := range []string{"--output=json", "--output json", "-o json", "-ojson", "-o=json"} {
		entry, args, err := chooseCommand(strings.Fields("plan " + line))
		require.NoError(t, err)
		flags := bindCommand(entry)
		require.NoError(t, flags.parse(args, func(string) string { return "" }))
		assert.Equal(t, []string{"json"}, flags.values["output"], line)
	}
}

func TestEveryLineOfAJSONLogIsJSON(t *testing.T) {
	for _, args := range [][]string{{"--log-format=json"}, {"--log-encoding=json", "--log-level=trace"}, {"--log-format=json", "--provider=ovh"}} {
		got := execute(t, nil, with(args...)...)
		require.NotEmpty(t, got.stderr)
		for line := range strings.Lines(got.stderr) {
			assert.True(t, json.Valid([]byte(line)), line)
		}
	}
}

func TestLeaseNameFollowsWhatIsWritten(t *testing.T) {
	name := func(args ...string) string {
		_, flags := parseRun(t, nil, append(args, "--provider=inmemory")...)
		return leaseName(flags, "blue")
	}
	base := name("--domain-filter=a.com", "--domain-filter=b.com")
	assert.Regexp(t, `^hostmaster-[0-9a-f]{10}$`, base)
	_, flags := parseRun(t, nil)
	assert.NotEqual(t, leaseName(flags, "blue"), leaseName(flags, "green"))
	for arg, same := range map[string]bool{
		"--interval=5m": true, "--log-level=debug": true, "--metrics-address=:1": true, "--serve-dns=:1": true,
		"--txt-encrypt-aes-key=rotated": true, "--rfc2136-tsig-secret=rotated": true, "--source=ingress": true,
		"--txt-owner-id=b": false, "--label-filter=a=b": false, "--ingress-class=b": false,
		"--namespace=b": false, "--domain-filter=c.com": false, "--rfc2136-host=b": false,
	} {
		assert.Equal(t, same, base == name("--domain-filter=b.com", "--domain-filter=a.com", arg), arg)
	}
}

func TestHelpAndVersion(t *testing.T) {
	help := execute(t, nil, "--help")
	assert.Zero(t, help.status)
	assert.Equal(t, help, execute(t, nil, "help"))
	assert.Equal(t, help, execute(t, nil, "run", "-h"))
	assert.Regexp(t, `(?s)Commands:.*Common:\n  --provider=.*--txt-owner-id.*\(--provider=inmemory\):`, help.stdout)
	assert.NotContains(t, help.stdout, "--gloo-namespace")

	one := execute(t, nil, "help", "inmemory").stdout
	assert.Contains(t, one, "--serve-dns")
	assert.NotContains(t, one, "--txt-owner-id")

	for _, arg := range []string{"--version", "version"} {
		assert.Equal(t, outcome{stdout: "hostmaster v1.2.3\n"}, execute(t, nil, arg))
	}
}

func TestCompletion(t *testing.T) {
	for line, want := range map[string]string{
		"ru":                    "run",
		"--txt-own":             "--txt-owner-id=",
		"run --no-ev":           "--no-events",
		"--once --policy=up":    "--policy=upsert-only",
		"--provider inm":        "inmemory",
		"help inm":              "inmemory",
		"completion ":           "bash zsh fish",
		"--manifests=./ingress": "",
		"--manifests ./ingress": "",
	} {
		got := execute(t, nil, append([]string{"--completion-bash"}, strings.Split(line, " ")...)...)
		assert.Equal(t, want, strings.Join(strings.Fields(got.stdout), " "), line)
	}
}

// Bash breaks words at "=", so the script has to pass whole words and give back only the value.
func TestBashScriptPassesWholeWords(t *testing.T) {
	script := execute(t, nil, "completion", "bash").stdout + `
		hostmaster() { [[ "$1 $2 $3" == "--completion-bash run --policy=up" ]] && echo --policy=upsert-only; }
		COMP_LINE="hostmaster run --policy=up" COMP_POINT=26 COMP_WORDS=(hostmaster run --policy = up) COMP_WORDBREAKS=" ="
		_hostmaster
		echo "${COMPREPLY[@]}"`
	out, err := exec.Command("bash", "-c", script).CombinedOutput()
	require.NoError(t, err, string(out))
	assert.Equal(t, "upsert-only\n", string(out))
}
