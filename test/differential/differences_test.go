package differential

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// zone holds record sets by name and type.
type zone map[setKey]recordSet

type setKey struct{ name, recordType string }

// recordSet is the zero value where a zone has none.
type recordSet struct {
	ttl int
	// values are sorted, with " | " between them.
	values string
}

var resourceField = regexp.MustCompile(`,external-dns/resource=([^,"]*)`)

// resource returns the object that an ownership record names, or "".
func (s recordSet) resource() string {
	if match := resourceField.FindStringSubmatch(s.values); match != nil {
		return match[1]
	}
	return ""
}

func (s recordSet) withoutResource() recordSet {
	s.values = resourceField.ReplaceAllString(s.values, "")
	return s
}

func (s recordSet) String() string {
	if s.values == "" {
		return "nothing"
	}
	return fmt.Sprint(s.ttl, " ", s.values)
}

// mismatch is a record set that the programs wrote differently.
type mismatch struct {
	setKey
	theirs, ours recordSet
}

// difference is a way in which Hostmaster differs on purpose.
type difference struct {
	// row is the first cell of its row in docs/migrate/differences.md.
	row     string
	explain func(c *cluster, m mismatch) bool
}

// deliberateDifferences are kept narrow, so that they hide no fault. None excuses a write at a takeover.
func deliberateDifferences() []difference {
	return []difference{
		{"New records that ExternalDNS gives no resource", func(c *cluster, m mismatch) bool {
			return m.theirs == m.ours.withoutResource() && c.hasResource(m.ours.resource())
		}},
		{"An annotated Service without an address, under `--fqdn-target-template`", isPairOfAnnotatedService},
		{"An entry's `labels`", func(_ *cluster, m mismatch) bool {
			m.theirs.values = strings.Replace(m.theirs.values, ",external-dns/team=mail", "", 1)
			return m.theirs == m.ours
		}},
		{"The resource of a name that several objects pool", func(c *cluster, m mismatch) bool {
			return m.theirs.withoutResource() == m.ours.withoutResource() &&
				slices.Contains(c.pool, m.theirs.resource()) && slices.Contains(c.pool, m.ours.resource())
		}},
		{"Objects of different kinds that want a new name", func(_ *cluster, m mismatch) bool {
			return strings.Contains(m.name, contestedLabel)
		}},
	}
}

var servicePairName = regexp.MustCompile(`(service\d+)(-own)?\.pair\.example\.com$`)

func isPairOfAnnotatedService(c *cluster, m mismatch) bool {
	match := servicePairName.FindStringSubmatch(m.name)
	if match == nil || m.ours.values != "" || c.hasFlag("--combine-fqdn-annotation") {
		return false
	}
	return slices.ContainsFunc(c.objects, func(o *object) bool {
		names := o.annotations[c.annotationPrefix+"hostname"] + o.annotations[c.annotationPrefix+"internal-hostname"] + o.annotations["domainName"]
		// A ClusterIP always has an address.
		return o.name == match[1] && names != "" && !strings.Contains(o.spec, "type: ClusterIP")
	})
}

// compare fails the test for each mismatch that is not deliberate, and returns the rows of the others.
func compare(t *testing.T, c *cluster, theirs, ours zone) (excuses []string) {
	t.Helper()
	all := maps.Clone(theirs)
	maps.Copy(all, ours)
	differences := deliberateDifferences()
	var faults []string
	for key := range all {
		m := mismatch{setKey: key, theirs: theirs[key], ours: ours[key]}
		if m.theirs == m.ours {
			continue
		}
		at := slices.IndexFunc(differences, func(d difference) bool { return d.explain(c, m) })
		if at >= 0 {
			excuses = append(excuses, differences[at].row)
			continue
		}
		faults = append(faults, fmt.Sprintf("%s %s: ExternalDNS has %s, Hostmaster has %s", key.name, key.recordType, m.theirs, m.ours))
	}
	if theirs.resolves(contestedHost) != ours.resolves(contestedHost) {
		faults = append(faults, contestedHost+" is published by only one of the programs")
	}
	if len(faults) > 0 {
		slices.Sort(faults)
		t.Errorf("the zones differ:\n%s", strings.Join(faults, "\n"))
	}
	return excuses
}

func (z zone) resolves(name string) bool {
	return z[setKey{name, "A"}].values+z[setKey{name, "AAAA"}].values+z[setKey{name, "CNAME"}].values != ""
}
