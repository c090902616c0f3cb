package inmemory

import (
	"slices"

	"github.com/miekg/dns"

	"github.com/hostmaster-dns/hostmaster/endpoint"
)

const (
	// maxUDPSize keeps a reply clear of IP fragmentation.
	maxUDPSize = 1232
	// maxChain bounds the CNAMEs that are followed for one query.
	maxChain = 16
)

// respond returns the reply to a query, cut down to what the transport carries.
func (p *Provider) respond(query *dns.Msg, udp bool) *dns.Msg {
	reply := new(dns.Msg).SetReply(query)
	size, edns := dns.MinMsgSize, query.IsEdns0()
	switch {
	case query.Opcode != dns.OpcodeQuery:
		reply.Rcode = dns.RcodeNotImplemented
	case len(query.Question) != 1:
		reply.Rcode = dns.RcodeFormatError
	case edns != nil && edns.Version() != 0:
		reply.Rcode = dns.RcodeBadVers
	default:
		p.answer(reply, query.Question[0])
	}
	if edns != nil {
		reply.SetEdns0(maxUDPSize, edns.Do())
		size = min(int(edns.UDPSize()), maxUDPSize)
	}
	if !udp {
		size = dns.MaxMsgSize
	}
	reply.Truncate(size)
	return reply
}

func (p *Provider) answer(reply *dns.Msg, q dns.Question) {
	z := p.zoneOf(q.Name)
	switch {
	case z == nil || q.Qclass != dns.ClassINET || q.Qtype == dns.TypeAXFR || q.Qtype == dns.TypeIXFR:
		reply.Rcode = dns.RcodeRefused
		return
	case !z.synced.Load():
		// Resolvers would cache a denial, whereas after a failure they ask another replica.
		reply.Rcode = dns.RcodeServerFailure
		return
	}
	reply.Authoritative = true
	z.mu.RLock()
	defer z.mu.RUnlock()
	name := q.Name
	for len(reply.Answer) < maxChain {
		name = z.resolve(reply, name, q.Qtype)
		looped := slices.ContainsFunc(reply.Answer, func(rr dns.RR) bool {
			return rr.Header().Rrtype == dns.TypeCNAME && dns.CanonicalName(rr.Header().Name) == name
		})
		if name == "" || looped || p.zoneOf(name) != z {
			return
		}
	}
}

func (p *Provider) zoneOf(fqdn string) *zone {
	name := endpoint.FoldName(fqdn)
	for _, z := range p.zones {
		// The second test, which is slower, knows that a dot may be escaped.
		if endpoint.InDomain(name, z.apex) && dns.IsSubDomain(z.apex+".", fqdn) {
			return z
		}
	}
	return nil
}

// resolve adds what the zone says of one name to reply. It returns the target if that is a CNAME.
func (z *zone) resolve(reply *dns.Msg, fqdn string, qtype uint16) (target string) {
	sets, redirection, exists := z.lookup(endpoint.FoldName(fqdn), qtype)
	if redirection != nil && redirection.Type == endpoint.RecordTypeDNAME {
		return substitute(reply, redirection.rrs[0].(*dns.DNAME), fqdn, qtype)
	}
	if redirection != nil {
		reply.Authoritative = len(reply.Answer) > 0
		z.refer(reply, redirection)
		return ""
	}
	set := find(sets, qtype)
	if qtype == dns.TypeANY && len(sets) > 0 {
		set = &sets[0] // RFC 8482 allows an answer of just one set.
	} else if alias := find(sets, dns.TypeCNAME); set == nil && alias != nil {
		set = alias
		target = dns.CanonicalName(alias.rrs[0].(*dns.CNAME).Target)
	}
	if set == nil {
		if !exists {
			reply.Rcode = dns.RcodeNameError
		}
		reply.Ns = append(reply.Ns, find(z.nodes[z.apex].sets, dns.TypeSOA).rrs...)
		return ""
	}
	for _, rr := range set.rrs {
		if rr.Header().Name != fqdn { // a wildcard, or a query in mixed case
			rr = dns.Copy(rr)
			rr.Header().Name = fqdn
		}
		reply.Answer = append(reply.Answer, rr)
	}
	return target
}

// substitute answers for a name below a DNAME with that record and a CNAME made from it (RFC 6672).
// It returns the target, if that is to be followed.
func substitute(reply *dns.Msg, dname *dns.DNAME, fqdn string, qtype uint16) (target string) {
	if !slices.Contains(reply.Answer, dns.RR(dname)) {
		reply.Answer = append(reply.Answer, dname)
	}
	target = fqdn[:len(fqdn)-len(dname.Hdr.Name)] + dname.Target
	const maxWireLength = 255
	if _, err := dns.PackDomainName(target, make([]byte, maxWireLength), 0, nil, false); err != nil {
		reply.Rcode = dns.RcodeYXDomain
		return ""
	}
	header := dns.RR_Header{Name: fqdn, Rrtype: dns.TypeCNAME, Class: dns.ClassINET, Ttl: dname.Hdr.Ttl}
	reply.Answer = append(reply.Answer, &dns.CNAME{Hdr: header, Target: target})
	if qtype == dns.TypeCNAME {
		return ""
	}
	return dns.CanonicalName(target)
}

// lookup walks down from the apex to name. If it meets a delegation or a DNAME, it returns that as the
// redirection. If name does not exist, the wildcard below the closest name that does stands in (RFC 4592).
func (z *zone) lookup(name string, qtype uint16) (sets []recordSet, redirection *recordSet, exists bool) {
	closest := z.apex
	sets = z.nodes[closest].sets
	for _, start := range slices.Backward(dns.Split(name)) {
		if len(name)-start <= len(z.apex) {
			continue
		}
		if dname := find(sets, dns.TypeDNAME); dname != nil {
			return nil, dname, true
		}
		n, found := z.nodes[name[start:]]
		if !found {
			n, found = z.nodes["*."+closest]
			return n.sets, nil, found
		}
		// The DS record of a delegation is the parent's to answer for.
		if cut := find(n.sets, dns.TypeNS); cut != nil && (start > 0 || qtype != dns.TypeDS) {
			return nil, cut, true
		}
		closest = name[start:]
		sets = n.sets
	}
	return sets, nil, true
}

func (z *zone) refer(reply *dns.Msg, delegation *recordSet) {
	reply.Ns = append(reply.Ns, delegation.rrs...)
	for _, server := range delegation.Values {
		for _, glue := range z.nodes[endpoint.FoldName(server)].sets {
			if glue.Type == endpoint.RecordTypeA || glue.Type == endpoint.RecordTypeAAAA {
				reply.Extra = append(reply.Extra, glue.rrs...)
			}
		}
	}
}
