package rfc2136_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/test/lab"
)

func TestValuesInCapitalsAreListedFoldedAndCanBeDeleted(t *testing.T) {
	t.Parallel()
	bind := startBIND(t, lab.BINDOptions{Options: "max-ixfr-ratio unlimited;", Records: []string{
		"mail.example.com. 300 MX 1 ASPMX.Example.NET.", "mail.example.com. 300 MX 5 alt.example.net.",
	}})
	zone := open(t, configFor(bind.Addr()))
	sets, cursor := list(t, zone)
	require.Equal(t, []string{"1 aspmx.example.net", "5 alt.example.net"}, sets["mail.example.com MX"].Values)

	require.NoError(t, bind.Edit(nil, []string{"mail.example.com. 300 MX 9 Late.Example.NET."}))
	require.Equal(t, []string{"9 late.example.net"}, since(t, zone, cursor).Steps[0].Record.Values)

	read := set("mail", "MX", "1 aspmx.example.net", "5 alt.example.net", "9 late.example.net")
	fewer := set("mail", "MX", "1 aspmx.example.net")
	require.NoError(t, apply(t, zone, change(endpoint.Edit{Old: read, New: fewer})))
	require.NoError(t, apply(t, zone, change(endpoint.Edit{Old: fewer})))
	requireRecords(t, bind)
}
