package plan_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/hostmaster-dns/hostmaster/pkg/plan"
)

func owners(rules ...string) setup {
	return func(p *plan.Planner, _ *plan.Request, _ *plan.Traits) {
		var err error
		p.DomainOwners, err = plan.ParseDomainOwners(rules...)
		if err != nil {
			panic(err)
		}
	}
}

func TestDomainOwners(t *testing.T) {
	onlyM := owners("x.test=m")
	runCases(t, []planCase{
		{"another namespace", "x.test", "x.test <- n/a 10.0.0.1", "NotPermitted n/a", onlyM},
		{"a wildcard below the domain", "*.x.test", "*.x.test <- n/a 10.0.0.1", "NotPermitted n/a", onlyM},
		{"a domain without a rule", "ax.test", "ax.test <- n/a 10.0.0.1", "+a-ax.test TXT; +ax.test A 10.0.0.1", onlyM},
		{"the closest rule admits", "x.test", "x.test <- n/a 10.0.0.1", "+a-x.test TXT; +x.test A 10.0.0.1", owners("test=m", " X.Test. = o, n")},
		{"the closest rule refuses", "x.test", "x.test <- n/a 10.0.0.1", "NotPermitted n/a", owners("test=n", "x.test=m")},
		{"an object of the cluster is no tenant", "x.test", "x.test <- node/a 10.0.0.1", "+a-x.test TXT; +x.test A 10.0.0.1", onlyM},
		{"an older refused claim blocks nobody", "x.test", "x.test <- n/a 10.0.0.1; x.test <- m/b 10.0.0.2",
			"+a-x.test TXT; +x.test A 10.0.0.2; NotPermitted n/a", all(onlyM, merge)},
		{"a refused claim keeps its records as they are", "x.test", "x.test A 10.0.0.1 10.0.0.2; a-x.test TXT us:n/a; x.test <- n/a 10.0.0.1 10.0.0.3",
			"NotPermitted n/a", all(onlyM, release)},
		{"also under a stale ownership record", "x.test", stale + "x.test <- n/a 10.0.0.1", "NotPermitted n/a", all(onlyM, release)},
		{"also against the domain's owner", "x.test", ours + "x.test <- n/a 10.0.0.1; x.test <- m/b 10.0.0.2", "NotPermitted n/a; NameTaken m/b", onlyM},
		{"it can give them up", "x.test", ours + "x.test <- n/a 10.0.0.1 left", "-x.test A; -a-x.test TXT", onlyM},
		{"it inherits nothing", "x.test", ours + "x.test <- n/a 10.0.0.1 left; x.test <- m/b 10.0.0.1",
			"-x.test A; -a-x.test TXT; NotPermitted m/b", owners("x.test=n")},
		{"it adopts nothing", "x.test", "x.test A 10.0.0.1; x.test <- n/a 10.0.0.1", "NotPermitted n/a", all(onlyM, adopt)},
		{"it migrates nothing", "x.test", "x.test A 10.0.0.1; a-x.test TXT old:n/a; x.test <- n/a 10.0.0.1", "NotPermitted n/a", all(onlyM, migrate)},
	})
}

func TestUnderscoreNames(t *testing.T) {
	const published = "+cname-_dmarc.test TXT; +_dmarc.test CNAME lb.net"
	runCases(t, []planCase{
		{"an Ingress", "_dmarc.test", "_dmarc.test <- n/a lb.net", "NotPermitted n/a", nil},
		{"a label further up", "k._domainkey.test", "k._domainkey.test <- n/a lb.net", "NotPermitted n/a", nil},
		{"a Service's host", "_dmarc.test", "_dmarc.test <- service/n/a lb.net", "NotPermitted service/n/a", nil},
		{"an underscore within a label", "a_b.test", "a_b.test <- n/a 10.0.0.1", "+a-a_b.test TXT; +a_b.test A 10.0.0.1", nil},
		{"a DNSEndpoint", "_dmarc.test", "_dmarc.test <- crd/n/a lb.net", published, nil},
		{"a DNSEndpoint in another's domain", "_dmarc.test", "_dmarc.test <- crd/n/a lb.net", "NotPermitted crd/n/a", owners("test=m")},
		{"the domain's owner", "_dmarc.test", "_dmarc.test <- n/a lb.net", published, owners("test=n")},
	})
}

func TestBadDomainOwners(t *testing.T) {
	for rule, cause := range map[string]string{
		"example.com": "no namespace", "example.com=": "no namespace", "=shop": "no DNS name", "*.example.com=shop": "write example.com",
		"a.test=shop,b.test=blog": `"b.test=blog" cannot be`, "example.com=*": `"*" cannot be`,
	} {
		_, err := plan.ParseDomainOwners(rule)
		assert.ErrorContains(t, err, cause, rule)
	}
}
