package stored

import (
	"encoding/base64"
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/hostmaster-dns/hostmaster/endpoint"
)

// Azure and etcd store the text of a TXT record without zone file syntax, and serve any quotes in it.
// ExternalDNS leaves its quotes around an ownership record there, so that is written and listed with
// them. Every other text is stored bare.

// plainOwnership is how an ownership record starts, unless it is encrypted.
const plainOwnership = `"heritage=external-dns,`

// TextValue returns the value to list for a text that a service stores bare.
func TextValue(text string) string {
	if text != "" && (endpoint.UnquoteTXT(text) == text || IsOwnership(text)) {
		return text
	}
	return endpoint.QuoteTXT(text)
}

// Text returns what such a service is to store for a value of edit.New. It undoes [TextValue].
func Text(edit endpoint.Edit, value string) (string, error) {
	wasRead := edit.Old != nil && slices.Contains(edit.Old.Values, value)
	// A user's token in base64 cannot be told from an encrypted ownership record by its form.
	if strings.HasPrefix(value, plainOwnership) || (edit.Ownership || wasRead) && IsOwnership(value) {
		return value, nil
	}
	text := endpoint.UnquoteTXT(value)
	if !utf8.ValidString(text) {
		return "", errors.New("the service stores only texts that are valid UTF-8")
	}
	return text, nil
}

// IsOwnership reports whether a value has the form of an ownership record in quotes, plain or encrypted.
func IsOwnership(value string) bool {
	const nonceAndTag = 28 // the bytes that encryption adds
	if strings.HasPrefix(value, plainOwnership) {
		return true
	}
	text := endpoint.UnquoteTXT(value)
	if text == value {
		return false
	}
	sealed, err := base64.StdEncoding.DecodeString(text)
	return err == nil && len(sealed) > nonceAndTag
}
