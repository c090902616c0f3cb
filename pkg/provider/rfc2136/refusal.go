package rfc2136

import (
	"errors"
	"strconv"

	"github.com/miekg/dns"
)

// refusal is a reply's response code and TSIG error, not both zero.
type refusal struct {
	rcode, tsig int
	// signed is set if the server signed the reply, and so knows our key.
	signed bool
}

func isRefusal(err error) bool {
	_, ok := errors.AsType[refusal](err)
	return ok
}

func (r refusal) Error() string {
	switch r.tsig {
	case 0:
		return "the server answered " + codeName(r.rcode)
	case dns.RcodeBadKey:
		return "the server does not know the TSIG key, or not with this algorithm (BADKEY)"
	case dns.RcodeBadSig:
		return "the server has a different secret for the TSIG key (BADSIG)"
	case dns.RcodeBadTime:
		return "the server's clock and ours are more than five minutes apart (BADTIME)"
	}
	return "the server refused the signature with " + codeName(r.tsig)
}

func codeName(code int) string {
	if name, ok := dns.RcodeToString[code]; ok {
		return name
	}
	return "code " + strconv.Itoa(code)
}
