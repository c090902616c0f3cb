package webhook

import "github.com/hostmaster-dns/hostmaster/endpoint"

// stock lends the endpoints of one request, and takes them back for the next. A first sync would otherwise
// make a map of labels for each set. The zero value is empty.
type stock struct {
	all  []*endpoint.Endpoint
	lent int
}

// lend returns a copy of e with an empty map of labels.
func (s *stock) lend(e endpoint.Endpoint) *endpoint.Endpoint {
	if s.lent == len(s.all) {
		s.all = append(s.all, &endpoint.Endpoint{Labels: endpoint.Labels{}})
	}
	lent := s.all[s.lent]
	s.lent++
	e.Labels = lent.Labels
	*lent = e
	return lent
}

// takeBack ends the use of all endpoints that were lent.
func (s *stock) takeBack() {
	for _, e := range s.all[:s.lent] {
		clear(e.Labels)
		*e = endpoint.Endpoint{Labels: e.Labels}
	}
	s.lent = 0
}
