package sink

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"
	"golang.org/x/net/http/httpguts"

	v1 "github.com/hostmaster-dns/hostmaster/pkg/notify/api/v1"
	"github.com/hostmaster-dns/hostmaster/pkg/notify/internal/secret"
)

const defaultTimeout = 15 * time.Second

// Config is a Provider joined with its Secrets. No error of this package quotes any of it.
type Config struct {
	// Address is the service's URL as the user wrote it.
	Address string

	kind    v1.ProviderType
	format  format
	uid     string
	url     *url.URL
	timeout time.Duration
	route   route
	headers map[string]string

	channel, username, password, token, identity string
}

// Secrets are the data of the Secrets that a Provider refers to. Each is nil if there is no such reference.
type Secrets struct{ Main, Cert, Proxy secret.Data }

// Configure checks a Provider and its Secrets.
func Configure(provider *v1.Provider, secrets Secrets) (*Config, error) {
	spec, main := &provider.Spec, secrets.Main
	format, ok := formatOf(spec.Type)
	if !ok {
		return nil, fmt.Errorf("the type %q is unknown", spec.Type)
	}
	c := &Config{
		Address: cmp.Or(main.Text("address"), strings.TrimSpace(spec.Address), format.address),
		kind:    spec.Type, format: format, uid: string(provider.UID), timeout: defaultTimeout,
		channel:  strings.TrimSpace(spec.Channel),
		username: cmp.Or(main.Text("username"), spec.Username),
		password: main.Line("password"),
		token:    main.Text("token"),
	}
	if spec.Timeout != nil {
		c.timeout = spec.Timeout.Duration
	}
	if c.kind == v1.ProviderPagerDuty {
		c.channel = cmp.Or(c.channel, c.token) // The routing key may be in the Secret.
	}
	var err error
	if c.url, err = parseURL("address", c.Address, "http", "https"); err != nil {
		return nil, err
	}
	if c.headers, err = parseHeaders(main.Line("headers")); err != nil {
		return nil, err
	}
	if c.route, err = newRoute(spec, secrets); err != nil {
		return nil, err
	}
	return c, c.checkNeeds()
}

func (c *Config) checkNeeds() error {
	switch {
	case c.format.needsToken && c.token == "":
		return fmt.Errorf("the type %s needs a secretRef with the key token", c.kind)
	case c.format.needsChannel && c.channel == "":
		return fmt.Errorf("the type %s needs spec.channel", c.kind)
	case !c.Generic() && !httpguts.ValidHeaderFieldValue(c.token):
		return errors.New("the token must be one line of text")
	case c.kind == v1.ProviderTelegram:
		_, _, err := telegramChat(c.channel)
		return err
	}
	return nil
}

// Generic reports whether the type sends the event as it is.
func (c *Config) Generic() bool {
	return c.kind == v1.ProviderGeneric || c.kind == v1.ProviderGenericHMAC
}

// SetIdentity sets the bearer token of a generic type. It fails if the Provider's own proxy could read
// the token, because the Provider's author could then collect tokens for any address.
func (c *Config) SetIdentity(token string) error {
	if token != "" && c.route.proxy != "" && (c.url.Scheme != "https" || c.route.ca != "") {
		return errors.New("a Provider with both an identity and a proxy needs an https:// address, and must not have a ca.crt")
	}
	c.identity = token
	return nil
}

func parseURL(what, text string, schemes ...string) (*url.URL, error) {
	if text == "" {
		return nil, fmt.Errorf("there is no %s in the spec or the Secret", what)
	}
	if parsed, err := url.Parse(text); err == nil && parsed.Hostname() != "" && slices.Contains(schemes, parsed.Scheme) {
		return parsed, checkHost(parsed.Hostname())
	}
	return nil, fmt.Errorf("the %s must be one URL, unquoted, that starts with %s://", what, strings.Join(schemes, ":// or "))
}

// parseHeaders keeps each value as it is written. Kubernetes' YAML library would turn 012 into 10.
func parseHeaders(text string) (map[string]string, error) {
	var headers map[string]string
	if yaml.Unmarshal([]byte(text), &headers) != nil {
		return nil, errors.New(`the Secret's headers must be a YAML map, with one "Name: value" on each line and no name twice`)
	}
	for name, value := range headers {
		headers[name] = strings.TrimSpace(value)
		if !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(headers[name]) {
			return nil, errors.New("the Secret's headers contain a name or value that HTTP does not allow")
		}
	}
	return headers, nil
}

// origin returns the address with its path replaced.
func (c *Config) origin(path string) *url.URL {
	return &url.URL{Scheme: c.url.Scheme, Host: c.url.Host, Path: path}
}

func (c *Config) basicAuth() string {
	if c.username == "" || c.password == "" {
		return ""
	}
	return "Basic " + base64.StdEncoding.EncodeToString([]byte(c.username+":"+c.password))
}

func bearer(token string) string {
	if token == "" {
		return ""
	}
	return "Bearer " + token
}
