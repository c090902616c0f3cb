package rfc2136

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync/atomic"

	"github.com/jcmturner/gokrb5/v8/client"
	"github.com/jcmturner/gokrb5/v8/config"
	"github.com/jcmturner/gokrb5/v8/crypto"
	"github.com/jcmturner/gokrb5/v8/gssapi"
	"github.com/jcmturner/gokrb5/v8/iana/flags"
	"github.com/jcmturner/gokrb5/v8/iana/keyusage"
	"github.com/jcmturner/gokrb5/v8/messages"
	"github.com/jcmturner/gokrb5/v8/spnego"
	"github.com/jcmturner/gokrb5/v8/types"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/hostmaster-dns/hostmaster/internal/option"
)

// Kerberos is an account that signs by GSS-TSIG, as Active Directory asks. Each host must be given
// by the name in its principal DNS/NAME.
type Kerberos struct {
	// Username may end in @REALM, and otherwise Realm or the default realm applies.
	Username, Password, Realm string
	// ConfigFile is the krb5.conf that says where the KDCs are. The default is /etc/krb5.conf.
	ConfigFile string
}

// account is a [Kerberos] that has been checked.
type account struct {
	user, realm, password string
	settings              *config.Config
}

func (k *Kerberos) parse() (*account, error) {
	// A Secret made from a file often ends in a line break.
	a := &account{password: strings.TrimRight(k.Password, "\r\n")}
	a.user, a.realm, _ = strings.Cut(strings.TrimSpace(k.Username), "@")
	if a.user == "" || a.password == "" {
		return nil, option.Errorf("%s needs %s and %s", option.Field("Kerberos"), option.Field("Kerberos.Username"), option.Field("Kerberos.Password"))
	}
	file := cmp.Or(k.ConfigFile, "/etc/krb5.conf")
	var err error
	if a.settings, err = loadSettings(file); err != nil {
		return nil, option.Errorf("%s needs a krb5.conf, at /etc/krb5.conf or %s: %w", option.Field("Kerberos"), option.Field("Kerberos.ConfigFile"), err)
	}
	a.realm = strings.ToUpper(cmp.Or(a.realm, strings.TrimSpace(k.Realm), a.settings.LibDefaults.DefaultRealm))
	if a.realm == "" {
		return nil, option.Errorf("%s is needed, since %s has no default_realm", option.Field("Kerberos.Realm"), file)
	}
	return a, nil
}

func loadSettings(file string) (*config.Config, error) {
	text, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	if text, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), text); err != nil {
		return nil, err
	}
	settings, err := config.NewFromString(string(text))
	if _, ignorable := errors.AsType[config.UnsupportedDirective](err); ignorable { // such as those for Kerberos 4
		err = nil
	}
	return settings, err
}

// session is a GSS-API security context (RFC 4121).
type session struct {
	key types.EncryptionKey
	// flags go into each token that we sign.
	flags    byte
	sequence atomic.Uint64
}

// begin gets a ticket for service, and returns a session with the token that opens it.
func (a *account) begin(ctx context.Context, service string) (*session, []byte, error) {
	s := &session{}
	var token []byte
	done := make(chan error, 1)
	go func() { // the library takes no context, but gives up on a KDC after five seconds
		var err error
		token, err = a.open(s, service)
		done <- err
	}()
	select {
	case err := <-done:
		return s, token, err
	case <-ctx.Done():
		return nil, nil, ctx.Err()
	}
}

func (a *account) open(s *session, service string) ([]byte, error) {
	// Active Directory does not take part in the library's negotiation of FAST.
	user := client.NewWithPassword(a.user, a.realm, a.password, a.settings, client.DisablePAFXFAST(true))
	defer user.Destroy()
	if err := user.Login(); err != nil {
		return nil, fmt.Errorf("%s@%s cannot log in; check its password and the realm's KDC: %w", a.user, a.realm, err)
	}
	ticket, key, err := user.GetServiceTicket(service)
	if err != nil {
		return nil, fmt.Errorf("no ticket for %s; the host must be given by the name in the server's principal: %w", service, err)
	}
	// Zones sign side by side, so replays are to be detected but no order demanded.
	contextFlags := []int{gssapi.ContextFlagMutual, gssapi.ContextFlagReplay, gssapi.ContextFlagInteg}
	token, err := spnego.NewKRB5TokenAPREQ(user, ticket, key, contextFlags, []int{flags.APOptionMutualRequired})
	if err != nil {
		return nil, err
	}
	wire, err := token.Marshal()
	if err == nil {
		err = token.APReq.DecryptAuthenticator(key) // the only way to learn the first sequence number
	}
	s.key = key
	s.sequence.Store(uint64(token.APReq.Authenticator.SeqNumber))
	return wire, err
}

// finish takes the server's token. Only the service could have made it, since the ticket is new.
func (s *session) finish(wire []byte) error {
	var token spnego.KRB5Token
	if err := token.Unmarshal(wire); err != nil {
		return err
	}
	if token.IsKRBError() {
		return token.KRBError
	}
	plain, err := crypto.DecryptEncPart(token.APRep.EncPart, s.key, keyusage.AP_REP_ENCPART)
	if err != nil {
		return err
	}
	var reply messages.EncAPRepPart
	if err := reply.Unmarshal(plain); err != nil {
		return err
	}
	if len(reply.Subkey.KeyValue) > 0 {
		s.key = reply.Subkey
		s.flags = gssapi.MICTokenFlagAcceptorSubkey
	}
	return nil
}

func (s *session) mac(data []byte) ([]byte, error) {
	token := gssapi.MICToken{Flags: s.flags, SndSeqNum: s.sequence.Add(1) - 1, Payload: data}
	if err := token.SetChecksum(s.key, keyusage.GSSAPI_INITIATOR_SIGN); err != nil {
		return nil, err
	}
	return token.Marshal()
}

func (s *session) valid(data, mac []byte) bool {
	token := gssapi.MICToken{Payload: data}
	if token.Unmarshal(mac, true) != nil {
		return false
	}
	ok, _ := token.Verify(s.key, keyusage.GSSAPI_ACCEPTOR_SIGN)
	return ok
}
