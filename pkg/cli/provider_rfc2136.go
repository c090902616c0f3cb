package cli

import (
	"context"
	"errors"

	"github.com/hostmaster-dns/hostmaster/internal/option"
	"github.com/hostmaster-dns/hostmaster/pkg/provider"
	"github.com/hostmaster-dns/hostmaster/pkg/provider/rfc2136"
)

type rfc2136Flags struct {
	config                                    rfc2136.Config
	key                                       rfc2136.Key
	kerberos                                  rfc2136.Kerberos
	balance                                   string
	unsigned, useKerberos, useTLS, skipVerify bool
}

func (f *rfc2136Flags) bind(s *section) {
	s.Flag("rfc2136-host", "A primary server of the zones, with or without :PORT. Further ones take over when it fails.").
		PlaceHolder("HOST").StringsVar(&f.config.Hosts)
	s.Flag("rfc2136-port", "The port of hosts without one, if not 53 or, with TLS, 853.").PlaceHolder("PORT").IntVar(&f.config.Port)
	s.Flag("rfc2136-zone", "A zone to publish in.").PlaceHolder("ZONE").StringsVar(&f.config.Zones)
	s.Flag("rfc2136-tsig-keyname", "The name of the TSIG key, which must be allowed to update and transfer the zones.").
		PlaceHolder("NAME").StringVar(&f.key.Name)
	s.Flag("rfc2136-tsig-secret", "The key's secret, in base64.").PlaceHolder("SECRET").StringVar(&f.key.Secret)
	s.Flag("rfc2136-tsig-secret-alg", "The key's algorithm: hmac-sha1, hmac-sha224, hmac-sha256, hmac-sha384 or hmac-sha512.").
		Default("hmac-sha256").PlaceHolder("NAME").StringVar(&f.key.Algorithm)
	s.Flag("rfc2136-insecure", "Send unsigned updates, for a server that authorises by IP address.").BoolVar(&f.unsigned)
	s.Flag("rfc2136-gss-tsig", "Sign with a Kerberos account in place of a key. Reads $KRB5_CONFIG or /etc/krb5.conf.").BoolVar(&f.useKerberos)
	s.Flag("rfc2136-kerberos-username", "The account's name.").PlaceHolder("NAME").StringVar(&f.kerberos.Username)
	s.Flag("rfc2136-kerberos-password", "The account's password.").PlaceHolder("SECRET").StringVar(&f.kerberos.Password)
	s.Flag("rfc2136-kerberos-realm", "The account's realm, if not the default one of krb5.conf.").PlaceHolder("REALM").StringVar(&f.kerberos.Realm)
	s.Flag("rfc2136-use-tls", "Connect with TLS. See also --tls-ca and --tls-client-cert.").BoolVar(&f.useTLS)
	s.Flag("rfc2136-skip-tls-verify", "Accept any certificate from the server.").BoolVar(&f.skipVerify)
	s.Flag("rfc2136-min-ttl", "Raise any lower TTL to this.").PlaceHolder("DURATION").DurationVar(&f.config.MinTTL)
	s.Flag("rfc2136-batch-change-size", "The maximum number of names in one update, in place of as many as fit.").
		PlaceHolder("N").IntVar(&f.config.BatchSize)
	s.Flag("rfc2136-load-balancing-strategy", "Which host a zone uses until that fails: the first, each in turn, or a random one.").
		Default(string(rfc2136.BalanceDisabled)).
		EnumVar(&f.balance, string(rfc2136.BalanceDisabled), string(rfc2136.BalanceRoundRobin), string(rfc2136.BalanceRandom))
	s.Ignored("rfc2136-axfr", kindSwitch, "zones are always read")
	s.Ignored("rfc2136-tsig-axfr", kindSwitch, "zones are always read")
}

func (f *rfc2136Flags) build(_ context.Context, env providerEnv) (_ provider.Provider, err error) {
	config := f.config
	config.Balance = rfc2136.Balance(f.balance)
	switch {
	case f.unsigned:
	case f.useKerberos:
		f.kerberos.ConfigFile = env.Getenv("KRB5_CONFIG")
		config.Kerberos = &f.kerberos
	case f.key.Name == "" && f.key.Secret == "":
		return nil, errors.New("--provider=rfc2136 needs --rfc2136-tsig-keyname and --rfc2136-tsig-secret, or --rfc2136-gss-tsig, or --rfc2136-insecure")
	default:
		config.Key = &f.key
	}
	if f.useTLS {
		if config.TLS, err = env.TLS(); err != nil {
			return nil, err
		}
		config.TLS.InsecureSkipVerify = f.skipVerify
	}
	p, err := rfc2136.New(config)
	if err != nil {
		return nil, rfc2136Fields().Reword(err)
	}
	return p, nil
}

// rfc2136Fields gives the flag for each field that the provider's errors name.
func rfc2136Fields() option.Flags {
	return option.Flags{
		"Hosts":               "--rfc2136-host",
		"Port":                "--rfc2136-port",
		"Zones":               "--rfc2136-zone",
		"Balance":             "--rfc2136-load-balancing-strategy",
		"MinTTL":              "--rfc2136-min-ttl",
		"BatchSize":           "--rfc2136-batch-change-size",
		"Key.Name":            "--rfc2136-tsig-keyname",
		"Key.Algorithm":       "--rfc2136-tsig-secret-alg",
		"Key.Secret":          "--rfc2136-tsig-secret",
		"Kerberos":            "--rfc2136-gss-tsig",
		"Kerberos.Username":   "--rfc2136-kerberos-username",
		"Kerberos.Password":   "--rfc2136-kerberos-password",
		"Kerberos.Realm":      "--rfc2136-kerberos-realm",
		"Kerberos.ConfigFile": "$KRB5_CONFIG",
	}
}
