package rfc2136

import (
	"encoding/binary"
	"errors"

	"github.com/miekg/dns"
)

// The layout of a message, from RFC 1035.
const (
	headerSize       = 12
	flagsAt          = 2
	questionCountAt  = 4
	answerCountAt    = 6
	authorityCountAt = 8
	extraCountAt     = 10
	questionTail     = 4  // type and class
	recordTail       = 10 // type, class, TTL and the length of the data
	pointerSize      = 2
	pointerFlag      = 0xc0 // in a pointer's first byte
)

var errMalformed = errors.New("the reply is not a well-formed DNS message")

// message is one message of a reply. It is read record by record, because a [dns.Msg] cannot be
// unpacked if one record has odd data, and does not say which bytes its signature covers.
type message struct {
	wire    []byte
	refusal refusal
	// answersAt and tsigAt are offsets in wire. tsig is nil in an unsigned message.
	answersAt, tsigAt int
	tsig              *dns.TSIG
}

func uint16At(wire []byte, offset int) int { return int(binary.BigEndian.Uint16(wire[offset:])) }

func isUpdate(request *dns.Msg) bool { return request.Opcode == dns.OpcodeUpdate }

// parseMessage checks that wire answers the request id and that all its records lie within it.
func parseMessage(wire []byte, id uint16) (*message, error) {
	const isReply, rcodeMask = 1 << 15, 0xf
	if len(wire) < headerSize || uint16At(wire, 0) != int(id) || uint16At(wire, flagsAt)&isReply == 0 {
		return nil, errMalformed
	}
	m := &message{wire: wire, refusal: refusal{rcode: uint16At(wire, flagsAt) & rcodeMask}, answersAt: headerSize}
	for range uint16At(wire, questionCountAt) {
		m.answersAt = skipName(wire, m.answersAt) + questionTail
	}
	offset, lastType := m.answersAt, 0
	for range uint16At(wire, answerCountAt) + uint16At(wire, authorityCountAt) + uint16At(wire, extraCountAt) {
		tail := skipName(wire, offset)
		if tail+recordTail > len(wire) {
			return nil, errMalformed
		}
		m.tsigAt = offset
		lastType = uint16At(wire, tail)
		offset = tail + recordTail + uint16At(wire, tail+recordTail-2)
	}
	if offset > len(wire) {
		return nil, errMalformed
	}
	if lastType == int(dns.TypeTSIG) {
		rr, _, err := dns.UnpackRR(wire, m.tsigAt)
		m.tsig, _ = rr.(*dns.TSIG)
		if err != nil || m.tsig == nil {
			return nil, errMalformed
		}
		m.refusal.tsig = int(m.tsig.Error)
	}
	return m, nil
}

// skipName returns the offset after a name, which is past the end if the name is cut off.
func skipName(wire []byte, offset int) int {
	for offset < len(wire) && wire[offset] != 0 {
		if wire[offset] >= pointerFlag {
			return offset + pointerSize
		}
		offset += 1 + int(wire[offset])
	}
	return offset + 1
}

// answers calls visit for each record of the answer section but DNSSEC's own, until one fails.
func (m *message) answers(visit func(answer) error) error {
	offset := m.answersAt
	for range uint16At(m.wire, answerCountAt) {
		name, tail, err := dns.UnpackDomainName(m.wire, offset)
		if err != nil {
			return errMalformed
		}
		header := dns.RR_Header{
			Name: name, Rrtype: uint16(uint16At(m.wire, tail)), Class: dns.ClassINET,
			Ttl: binary.BigEndian.Uint32(m.wire[tail+4:]), Rdlength: uint16(uint16At(m.wire, tail+recordTail-2)),
		}
		offset = tail + recordTail + int(header.Rdlength)
		if isDNSSEC(header.Rrtype) {
			continue
		}
		decoded, err := decode(header, m.wire[:offset])
		if err == nil {
			err = visit(decoded)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
