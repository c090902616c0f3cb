package cli

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// secretWords end the name of each flag and variable whose value is a secret.
const secretWords = `(secret|password|token|key)`

var (
	secretName = regexp.MustCompile(`(?i)` + secretWords + `$`)
	// secretAssignment matches such a name together with the start of its value.
	secretAssignment = regexp.MustCompile(`(?i)` + secretWords + `[=:\s]`)
	// embeddedSecret matches a secret flag or variable that has run into the value of another flag.
	embeddedSecret = regexp.MustCompile(`--[a-z0-9-]*` + secretWords + `[=:\s]|(\s|EXTERNAL_DNS_)[A-Z0-9_]+_(SECRET|PASSWORD|TOKEN|KEY)=`)
)

// isSecretName reports whether the flag or variable of this name holds a secret.
func isSecretName(name string) bool { return secretName.MatchString(name) }

// minSecretLength keeps a placeholder such as "x" from being cut out of every word of a message.
const minSecretLength = 6

// redactor takes the secrets that the process was given out of an error's text. The parser quotes
// no value, but a library that refuses one does. It is safe for concurrent use.
type redactor struct {
	mu      sync.Mutex
	secrets []string
}

func (r *redactor) add(secrets ...string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, secret := range secrets {
		secret = strings.TrimSpace(secret)
		if len(secret) >= minSecretLength && !slices.Contains(r.secrets, secret) {
			r.secrets = append(r.secrets, secret)
		}
	}
}

// addFlags adds the values of the secret flags.
func (r *redactor) addFlags(flags *flagSet) {
	for name, values := range flags.values {
		if isSecretName(name) {
			r.add(values...)
		}
	}
}

// watch returns a getenv that adds each secret variable that is read through it.
func (r *redactor) watch(getenv func(string) string) func(string) string {
	return func(name string) string {
		value := getenv(name)
		if isSecretName(name) {
			r.add(value)
		}
		return value
	}
}

func (r *redactor) redact(text string) string {
	r.mu.Lock()
	defer r.mu.Unlock()
	// The longest goes first, since one secret may be a part of another.
	slices.SortFunc(r.secrets, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	for _, secret := range r.secrets {
		text = strings.ReplaceAll(text, secret, "[secret]")
	}
	return text
}
