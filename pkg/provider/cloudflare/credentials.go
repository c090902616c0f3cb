package cloudflare

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxTokenFile is far above the length of any token.
const maxTokenFile = 4096

type credentials struct{ token, tokenFile, key, email string }

// header returns the headers that authenticate a request.
func (c credentials) header() (http.Header, error) {
	switch {
	case c.tokenFile != "":
		text, err := readToken(c.tokenFile)
		if err != nil {
			return nil, fmt.Errorf("read the API token: %w", err)
		}
		token, err := word("the API token in "+c.tokenFile, text)
		return http.Header{"Authorization": {"Bearer " + token}}, err
	case c.token != "":
		token, err := word("the API token", c.token)
		return http.Header{"Authorization": {"Bearer " + token}}, err
	case c.key != "" && c.email != "":
		key, errKey := word("the API key", c.key)
		email, errEmail := word("the email address", c.email)
		return http.Header{"X-Auth-Key": {key}, "X-Auth-Email": {email}}, errors.Join(errKey, errEmail)
	}
	return nil, errors.New("there is neither an API token, nor an API key with its email address")
}

// hideCredentials cuts the credentials of a request out of the messages that answer it.
func hideCredentials(request *http.Request, text string) string {
	for _, secret := range []string{strings.TrimPrefix(request.Header.Get("Authorization"), "Bearer "), request.Header.Get("X-Auth-Key")} {
		if secret != "" {
			text = strings.ReplaceAll(text, secret, "[secret]")
		}
	}
	return text
}

func readToken(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), maxTokenFile+1))
	if len(text) > maxTokenFile {
		return "", fmt.Errorf("%s is longer than %d bytes", path, maxTokenFile)
	}
	return string(text), err
}

// word trims a credential and checks that it is a single word. The error never quotes it.
func word(what, text string) (string, error) {
	text = strings.TrimSpace(text)
	switch {
	case text == "":
		return "", fmt.Errorf("%s is empty", what)
	case strings.ContainsFunc(text, func(r rune) bool { return r <= ' ' || r > '~' || r == '"' }):
		return "", fmt.Errorf("%s contains white space, quotes or characters that are not ASCII", what)
	}
	return text, nil
}
