package cli

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

// The secrets have the shapes of a base64 key, a hexadecimal token and a password.
var sampleSecrets = []string{"c2VjcmV0/K2tleQ==", "f00dfacecafe0123abcd4567", "hunter-two-x9Z"}

func assertNoSecret(t *testing.T, got outcome, secret, line string) {
	t.Helper()
	assert.NotEmpty(t, got.stdout+got.stderr, line)
	assert.NotContains(t, strings.ToLower(got.stdout+got.stderr), strings.ToLower(secret[:8]), line)
}

func TestNoMistakeShowsASecret(t *testing.T) {
	// Semicolons part the arguments, and # stands for the secret.
	mistakes := []string{
		"--rfc2136-tsig-secret:#", "--rfc2136-tsig-secret#", "--rfc2136-tsig-secret-#", "--rfc2136-tsig-secret #",
		"--rfc2136-tsig-secret:;#", "--rfc2136-tsig-secret;=;#", "--rfc2136-tsig-secret=;#", "--rfc2136-tsig-secret=first;#",
		"--rfc2136-tsig-secrt=#", "--rfc2136-tsig-secrt:#", "--rfc2136-tsig-secrt#", "--rfc2136_tsig_secret=#",
		"-rfc2136-tsig-secret=#", "-rfc2136-tsig-secret:#", "rfc2136-tsig-secret=#", "rfc2136-tsig-secret:#",
		"—rfc2136-tsig-secret=#", "- --rfc2136-tsig-secret=#", `"--rfc2136-tsig-secret=#",`, "--no-rfc2136-tsig-secret=#",
		"--rfc2136-tsig-secret;--#", "--rfc2136-tsig-secret;-#", "--rfc2136-tsig-secret;@#", "--rfc2136-tsig-secret=;--#",
		"--interval=1m --rfc2136-tsig-secret=#", "--interval=1m--pdns-api-key=#", "--dry-run=true --pdns-api-key=#",
		"--domain-filter=example.com --pdns-api-key #", "--txt-prefix=a,--pdns-api-key=#", "--policy=#", "--kube-api-qps=#",
		"--registry=txt EXTERNAL_DNS_PDNS_API_KEY=#", "EXTERNAL_DNS_PDNS_API_KEY=#",
		"--pdns-api-key=#;--label-filter=(#", "--txt-encrypt-aes-key=#", "--pdns-api-key=#;--pdns-api-key=#", "--pdns-api-key=#;--help",
	}
	for _, secret := range sampleSecrets {
		for _, mistake := range mistakes {
			args := strings.Split(strings.ReplaceAll(mistake, "#", secret), ";")
			file := "@" + writeFile(t, "args", strings.Join(args, "\n"))
			for _, line := range [][]string{
				args, with(args...), {file}, with(file),
				append([]string{"explain"}, with(args...)...), append([]string{"adopt"}, with(args...)...),
			} {
				assertNoSecret(t, execute(t, nil, line...), secret, strings.Join(line, " "))
			}
		}
		assertNoSecret(t, execute(t, nil, secret), secret, "as the command")
		assertNoSecret(t, execute(t, nil, "help", secret), secret, "as the topic")
	}
}

func TestNoVariableShowsASecret(t *testing.T) {
	for _, secret := range sampleSecrets {
		for _, variables := range []map[string]string{
			{"EXTERNAL_DNS_TXT_ENCRYPT_AES_KEY": secret},
			{"EXTERNAL_DNS_INTERVAL": secret},
			{"EXTERNAL_DNS_DRY_RUN": secret},
			{"EXTERNAL_DNS_DOMAIN_FILTER": "example.com\nEXTERNAL_DNS_PDNS_API_KEY=" + secret},
			{"EXTERNAL_DNS_TXT_PREFIX": "a. CF_API_TOKEN=" + secret},
			{"EXTERNAL_DNS_LABEL_FILTER": "(" + secret, "EXTERNAL_DNS_PDNS_API_KEY": secret + "\n"},
		} {
			got := execute(t, variables, local...)
			assert.Equal(t, 1, got.status, variables)
			assertNoSecret(t, got, secret, "variables")
		}
	}
}

func TestMistakesStillSayWhereTheyAre(t *testing.T) {
	file := writeFile(t, "prod.args", "# production\n--provider=inmemory\n\n--Rfc2136#tsig\n")
	for args, want := range map[string]string{
		"--rfc2136-tsig-secret:value": "write --rfc2136-tsig-secret=VALUE",
		"--rfc2136-tsig-secrt=value":  "--rfc2136-tsig-secrt is not a flag; did you mean --rfc2136-tsig-secret?",
		"--akamai-client-secret=x":    "--akamai-client-secret is not a flag",
		"--once;--A1b2+":              "argument 2 is not a flag",
		"@" + file:                    "line 4 of " + file + " is not a flag",
	} {
		assert.Contains(t, execute(t, nil, strings.Split(args, ";")...).stderr, want)
	}
}
