package cli

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"os"
)

// tlsFlags name the files for a TLS connection to the provider.
type tlsFlags struct{ ca, cert, key string }

func (f *tlsFlags) bind(s *section) {
	s.Flag("tls-ca", "Trust these certificate authorities in place of the system's, on rfc2136, pdns and pihole.").
		PlaceHolder("FILE").StringVar(&f.ca)
	s.Flag("tls-client-cert", "Present this certificate to the server.").PlaceHolder("FILE").StringVar(&f.cert)
	s.Flag("tls-client-cert-key", "The key of --tls-client-cert.").PlaceHolder("FILE").StringVar(&f.key)
}

func (f *tlsFlags) config() (*tls.Config, error) {
	return f.load("--tls-ca", "--tls-client-cert", "--tls-client-cert-key")
}

// load reads the files. Its errors call them by the names given.
func (f *tlsFlags) load(ca, cert, key string) (*tls.Config, error) {
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	if f.ca != "" {
		pem, err := os.ReadFile(f.ca)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", ca, err)
		}
		config.RootCAs = x509.NewCertPool()
		if !config.RootCAs.AppendCertsFromPEM(pem) {
			return nil, fmt.Errorf("%s: %s holds no PEM certificate", ca, f.ca)
		}
	}
	if (f.cert == "") != (f.key == "") {
		return nil, fmt.Errorf("%s and %s go together", cert, key)
	}
	if f.cert != "" {
		pair, err := tls.LoadX509KeyPair(f.cert, f.key)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", cert, err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return config, nil
}
