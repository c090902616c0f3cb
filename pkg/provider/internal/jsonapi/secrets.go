package jsonapi

import (
	"encoding/base64"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

const hidden = "[secret]"

// A part of the URL that is shorter than these is an ordinary word, such as "v1" or "external-dns".
const (
	minQuerySecret = 8
	minPathSecret  = 16
)

// A plugin's errors often quote its own requests, with credentials that we were never given.
var (
	namedSecret = regexp.MustCompile(`(?i)((?:key|token|secret|password|passwd|signature)(?:=|\\?"\s*:\s*\\?")|` +
		`(?:api[-_]?key|auth[-_]?(?:key|token)): ?|\bbearer |authorization: ?basic )[^\s&"'\\,;]+`)
	passwordInURL = regexp.MustCompile(`(://)[^\s/@]+@`)
)

// secretsOf returns each spelling of the credentials that go with a request, the longest first.
func secretsOf(key string, base *url.URL) []string {
	secrets := []string{key}
	if user := base.User; user != nil {
		password, hasPassword := user.Password()
		secrets = append(secrets, password, base64.StdEncoding.EncodeToString([]byte(user.Username()+":"+password)))
		if !hasPassword {
			secrets = append(secrets, user.Username())
		}
	}
	for _, values := range base.Query() {
		for _, value := range values {
			if len(value) >= minQuerySecret {
				secrets = append(secrets, value)
			}
		}
	}
	for segment := range strings.SplitSeq(base.Path, "/") {
		if len(segment) >= minPathSecret {
			secrets = append(secrets, segment)
		}
	}

	var spellings []string
	for _, secret := range secrets {
		if secret != "" {
			spellings = append(spellings, secret, url.QueryEscape(secret), url.PathEscape(secret))
		}
	}
	slices.SortFunc(spellings, func(a, b string) int { return len(b) - len(a) })
	return spellings
}

// clean makes a service's text one short line without secrets.
func (c *Client) clean(text string) string {
	for _, secret := range c.secrets {
		text = strings.ReplaceAll(text, secret, hidden)
	}
	text = namedSecret.ReplaceAllString(text, "${1}"+hidden)
	text = passwordInURL.ReplaceAllString(text, "${1}"+hidden+"@")
	text = strings.Join(strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) || r == ' ' }), " ")
	if len(text) > maxErrorText {
		text = text[:maxErrorText] + "..."
	}
	return strings.ToValidUTF8(text, "")
}

// cleanError is an error whose text went through [Client.clean].
type cleanError struct {
	text  string
	cause error
}

func (e cleanError) Error() string { return e.text }
func (e cleanError) Unwrap() error { return e.cause }
