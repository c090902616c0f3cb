package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/hostmaster-dns/hostmaster/pkg/internal/identity"
	"github.com/hostmaster-dns/hostmaster/pkg/internal/spiffe"
	"github.com/hostmaster-dns/hostmaster/pkg/notify"
)

// svidPatience gives a SPIRE agent time to learn of a new Pod.
const svidPatience = 30 * time.Second

// identityFlags say who may call notify, and how it proves who it is.
type identityFlags struct {
	notifierIDs, receiverIDs, brokerIDs []string
	brokerEndpoint                      string
	options                             identity.Options

	notifiers, receivers, brokers spiffe.Matcher
}

func (f *identityFlags) bind(s *section) {
	s.Flag("authorized-notifier-spiffe-id", "Accept events over SPIFFE mTLS, and only from this ID. A final slash allows the IDs below it, "+
		"and no path the whole trust domain. The domain self is that of notify.").PlaceHolder("ID").StringsVar(&f.notifierIDs)
	s.Flag("authorized-receiver-spiffe-id", "Accept webhooks over SPIFFE mTLS, and only from this ID.").PlaceHolder("ID").StringsVar(&f.receiverIDs)
	s.Flag("default-service-account", "The ServiceAccount, in its own namespace, of a generic Provider that names none.").
		PlaceHolder("NAME").StringVar(&f.options.DefaultServiceAccount)
	s.Flag("spiffe-broker-endpoint", "The gRPC address of the SPIFFE Broker that issues Providers' JWT-SVIDs.").
		PlaceHolder("dns:///HOST:PORT").StringVar(&f.brokerEndpoint)
	s.Flag("spiffe-broker-id", "The SPIFFE ID that the Broker must have.").PlaceHolder("ID").StringsVar(&f.brokerIDs)
	s.Flag("token-cache-max-size", "How many Providers' tokens are kept. 0 keeps none.").Default("100").IntVar(&f.options.CacheSize)
	s.Flag("token-cache-max-duration", "How long a token is kept at most, capped at 1h.").Default("1h").DurationVar(&f.options.CacheDuration)
}

func (f *identityFlags) check() error {
	var errs [3]error
	f.notifiers, errs[0] = spiffe.ParseMatcher("--authorized-notifier-spiffe-id", f.notifierIDs)
	f.receivers, errs[1] = spiffe.ParseMatcher("--authorized-receiver-spiffe-id", f.receiverIDs)
	f.brokers, errs[2] = spiffe.ParseMatcher("--spiffe-broker-id", f.brokerIDs)
	f.options.DefaultServiceAccount = strings.TrimSpace(f.options.DefaultServiceAccount)
	account := f.options.DefaultServiceAccount
	if err := errors.Join(errs[:]...); err != nil {
		return err
	}
	switch {
	case f.brokers.Empty() != (f.brokerEndpoint == ""):
		return errors.New("--spiffe-broker-endpoint and --spiffe-broker-id go together")
	case account != "" && validation.IsDNS1123Subdomain(account) != nil:
		return fmt.Errorf("--default-service-account: %q is not the name of a ServiceAccount; it has no namespace", account)
	case f.options.CacheSize < 0:
		return errors.New("--token-cache-max-size cannot be negative")
	}
	return nil
}

// secure makes the TLS configurations that the flags ask for, and returns once they have an SVID.
// It keeps the SVID fresh until ctx ends.
func (f *identityFlags) secure(ctx context.Context, p *process, options *notify.Options) error {
	if f.notifiers.Empty() && f.receivers.Empty() && f.brokers.Empty() {
		return nil
	}
	svids, err := spiffe.NewSource(p.Getenv(spiffe.SocketVariable), p.log)
	if err != nil {
		return err
	}
	if !f.notifiers.Empty() {
		options.EventsTLS = svids.ServerTLS(f.notifiers)
	}
	if !f.receivers.Empty() {
		options.ReceiverTLS = svids.ServerTLS(f.receivers)
	}
	if !f.brokers.Empty() {
		if f.options.Broker, err = spiffe.NewBroker(f.brokerEndpoint, svids.ClientTLS(f.brokers)); err != nil {
			return fmt.Errorf("--spiffe-broker-endpoint: %w", err)
		}
	}
	return svids.Start(ctx, svidPatience)
}
