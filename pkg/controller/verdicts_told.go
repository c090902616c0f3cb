package controller

import "github.com/hostmaster-dns/hostmaster/endpoint"

// toldVerdicts has the last verdict that was told of each object.
type toldVerdicts struct {
	// published are the objects that were in DNS. That is most of them, so only their claims are kept.
	published map[string]*endpoint.Claim
	failing   map[string]Verdict
}

func newToldVerdicts() toldVerdicts {
	return toldVerdicts{published: map[string]*endpoint.Claim{}, failing: map[string]Verdict{}}
}

func (t toldVerdicts) last(resource string) (verdict Verdict, wasTold bool) {
	if claim := t.published[resource]; claim != nil {
		return Verdict{Resource: resource, UID: claim.UID, Generation: int64(claim.Generation)}, true
	}
	verdict, wasTold = t.failing[resource]
	return verdict, wasTold
}

// note keeps a verdict, given the claim that it is on.
func (t toldVerdicts) note(verdict Verdict, claim *endpoint.Claim) {
	delete(t.published, verdict.Resource)
	delete(t.failing, verdict.Resource)
	switch {
	case verdict.Generation == 0:
	case verdict.Reason == "":
		t.published[verdict.Resource] = claim
	default:
		t.failing[verdict.Resource] = verdict
	}
}
