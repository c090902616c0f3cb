package rfc2136_test

import (
	"fmt"
	"io"
	"net"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/miekg/dns"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hostmaster-dns/hostmaster/pkg/provider"
	"github.com/hostmaster-dns/hostmaster/pkg/provider/rfc2136"
	"github.com/hostmaster-dns/hostmaster/test/lab"
)

func startKDC(t *testing.T) *lab.KDC {
	t.Helper()
	kdc, err := lab.StartKDC()
	require.NoError(t, err)
	t.Cleanup(kdc.Close)
	return kdc
}

func kerberosConfig(kdc *lab.KDC, addr string) rfc2136.Config {
	config := configFor(addr)
	config.Key, config.Kerberos = nil, &rfc2136.Kerberos{Username: lab.KerberosUser, Password: lab.KerberosPassword, ConfigFile: kdc.ConfigFile}
	return config
}

// The server refuses unsigned transfers, so this shows that they are signed too.
func TestGSSConforms(t *testing.T) {
	t.Parallel()
	kdc := startKDC(t)
	bind := startBIND(t, kdc.BINDOptions())
	conform(t, kerberosConfig(kdc, bind.Addr()), bind.Addr())
}

func TestGSSKeyIsSharedAndRenewed(t *testing.T) {
	t.Parallel()
	kdc := startKDC(t)
	bind := startBIND(t, kdc.BINDOptions())
	config := kerberosConfig(kdc, bind.Addr())
	config.Kerberos.Username, config.Kerberos.Password = lab.KerberosUser+"@lab.test", lab.KerberosPassword+"\n"
	p, err := rfc2136.New(config)
	require.NoError(t, err)
	writeSideBySide := func(prefix string) {
		var writers sync.WaitGroup
		for writer := range 4 {
			zones, err := p.Zones(t.Context())
			require.NoError(t, err)
			writers.Go(func() {
				for i := range 10 {
					assert.NoError(t, apply(t, zones[0], create(fmt.Sprint(prefix, writer, "-", i))))
				}
			})
		}
		writers.Wait()
	}
	writeSideBySide("first")
	assert.Equal(t, 1, counts(t, bind).TKEY)

	bind.Kill() // and with it the key
	require.NoError(t, bind.Start())
	writeSideBySide("second")
	assert.Equal(t, 1, counts(t, bind).TKEY)
}

func TestGSSWhereOnlyUnsignedTransfersAreAllowed(t *testing.T) {
	t.Parallel()
	kdc := startKDC(t)
	options := kdc.BINDOptions()
	options.Records = manyRecords(10) // of a tiny zone, BIND sends the whole in place of a difference
	options.Rights = fmt.Sprintf(`allow-transfer { !key "%s@%s"; 127.0.0.1; }; allow-update { key "%[1]s@%[2]s"; };`, lab.KerberosUser, lab.KerberosRealm)
	zone := open(t, kerberosConfig(kdc, startBIND(t, options).Addr()))
	_, cursor := list(t, zone)
	require.NoError(t, apply(t, zone, create("www")))
	assert.Len(t, since(t, zone, cursor).Steps, 2)
}

func TestGSSFailuresNameTheirCause(t *testing.T) {
	t.Parallel()
	kdc := startKDC(t)
	bind, plain := startBIND(t, kdc.BINDOptions()), startBIND(t, lab.BINDOptions{})

	config := kerberosConfig(kdc, bind.Addr())
	config.Kerberos.Password = "a wrong password"
	err := listError(t, open(t, config))
	require.ErrorContains(t, err, "hostmaster@LAB.TEST cannot log in")
	assert.NotContains(t, err.Error(), config.Kerberos.Password)

	require.ErrorContains(t, listError(t, open(t, kerberosConfig(kdc, fmt.Sprint("localhost:", bind.Port)))), "no ticket for DNS/localhost")
	requireFailure(t, provider.FailureDenied, apply(t, open(t, kerberosConfig(kdc, plain.Addr())), create("www")), "tkey-gssapi-keytab")

	config.Kerberos.ConfigFile += ".absent"
	_, err = rfc2136.New(config)
	require.ErrorContains(t, err, "Kerberos.ConfigFile")

	kdc.Kill()
	require.ErrorContains(t, listError(t, open(t, kerberosConfig(kdc, bind.Addr()))), "cannot log in")
}

// refusingPlainly stands before a server, and sends a bare REFUSED in place of each reply that plain picks.
func refusingPlainly(t *testing.T, target string, plain func(reply *dns.Msg) bool) (addr string) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	relay := func(client net.Conn) {
		defer client.Close()
		server, err := dns.Dial("tcp", target)
		if err != nil {
			return
		}
		go func() {
			_, _ = io.Copy(server.Conn, client)
			_ = server.Close()
		}()
		for {
			wire, err := server.ReadMsgHeader(nil)
			var reply dns.Msg
			if err != nil || reply.Unpack(wire) != nil {
				return
			}
			if plain(&reply) {
				reply.Rcode, reply.Extra = dns.RcodeRefused, nil
				wire, _ = reply.Pack()
			}
			_, _ = (&dns.Conn{Conn: client}).Write(wire)
		}
	}
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go relay(client)
		}
	}()
	return listener.Addr().String()
}

func TestGSSKeyIsRenewedAfterAPlainRefusal(t *testing.T) {
	t.Parallel()
	kdc := startKDC(t)
	bind := startBIND(t, kdc.BINDOptions())
	var signsRefusals atomic.Bool
	signsRefusals.Store(true)
	zone := open(t, kerberosConfig(kdc, refusingPlainly(t, bind.Addr(), func(reply *dns.Msg) bool {
		return reply.Rcode == dns.RcodeNotAuth || reply.Rcode == dns.RcodeRefused && !signsRefusals.Load()
	})))
	require.NoError(t, apply(t, zone, create("one")))

	bind.Kill() // and with it the key
	require.NoError(t, bind.Start())
	require.NoError(t, apply(t, zone, create("two")))
	requireFailure(t, provider.FailureRejected, apply(t, zone, create("under_score")))
	assert.Equal(t, 1, counts(t, bind).TKEY, "a signed refusal shows that the key is known")

	signsRefusals.Store(false)
	for range 5 {
		requireFailure(t, provider.FailureRejected, apply(t, zone, create("under_score")))
	}
	assert.Equal(t, 2, counts(t, bind).TKEY, "a new key is tried once")
}
