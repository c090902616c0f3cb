package cli

import (
	"cmp"
	"fmt"
	"net"
	"net/url"
	"strings"

	"github.com/hostmaster-dns/hostmaster/pkg/internal/alerts"
	"github.com/hostmaster-dns/hostmaster/pkg/internal/spiffe"
)

const eventServerFlag = "authorized-event-server-spiffe-id"

// eventServerFlags make run post its events over SPIFFE mTLS.
type eventServerFlags struct{ ids []string }

func (f *eventServerFlags) bind(s *section) {
	s.Flag(eventServerFlag, "Post to --events-addr over SPIFFE mTLS, and only to a server with this ID.").
		PlaceHolder("ID").StringsVar(&f.ids)
}

// secure does not wait for the Workload API: while it is away, events wait and DNS work goes on.
func (f *eventServerFlags) secure(p *process, a *app, posting *alerts.Options) error {
	servers, err := spiffe.ParseMatcher("--"+eventServerFlag, f.ids)
	if err != nil || servers.Empty() {
		return err
	}
	address, err := url.Parse(strings.TrimSpace(posting.URL))
	if err != nil || address.Host == "" {
		return fmt.Errorf("--%s needs a URL in --events-addr", eventServerFlag)
	}
	if address.Scheme == "http" { // the same port, but never plain text
		address.Scheme = "https"
		address.Host = net.JoinHostPort(address.Hostname(), cmp.Or(address.Port(), "80"))
	}
	svids, err := spiffe.NewSource(p.Getenv(spiffe.SocketVariable), a.log)
	if err != nil {
		return fmt.Errorf("--%s: %w", eventServerFlag, err)
	}
	a.Go(svids.Run)
	posting.URL = address.String()
	posting.TLS = svids.ClientTLS(servers)
	return nil
}
