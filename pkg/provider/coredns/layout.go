package coredns

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"path"
	"slices"
	"strings"

	"go.etcd.io/etcd/api/v3/mvccpb"

	"github.com/hostmaster-dns/hostmaster/endpoint"
)

// groupProperty keeps a name's answers apart from those of the names below it.
const groupProperty = "coredns/group"

// service is the value of one key. It may hold a host, a text or both.
type service struct {
	Host     string `json:"host,omitempty"`
	Port     int    `json:"port,omitempty"`
	Priority int    `json:"priority,omitempty"`
	Weight   int    `json:"weight,omitempty"`
	Text     string `json:"text,omitempty"`
	Mail     bool   `json:"mail,omitempty"`
	TTL      uint32 `json:"ttl,omitempty"`
	// TargetStrip is how many of the key's last parts are not labels of the name.
	TargetStrip int    `json:"targetstrip,omitempty"`
	Group       string `json:"group,omitempty"`
	Owner       string `json:"owner,omitempty"`
}

// entry is a key as it was read.
type entry struct {
	service
	key, name string
	revision  int64
}

// layout maps names to keys and back.
type layout struct{ prefix, owner string }

func newLayout(prefix, owner string) layout {
	return layout{prefix: strings.TrimSuffix(path.Join("/", strings.TrimSpace(prefix)), "/") + "/", owner: owner}
}

// key returns the key of name itself. Its entries lie there or, as a rule, one part below.
func (l layout) key(name string) string {
	labels := strings.Split(name, ".")
	slices.Reverse(labels)
	return l.prefix + strings.Join(labels, "/")
}

func (l layout) newKey(name string) string { return fmt.Sprintf("%s/%08x", l.key(name), rand.Uint32()) }

// parse returns false for a key that CoreDNS would not serve, or that is another owner's.
func (l layout) parse(kv *mvccpb.KeyValue) (entry, bool) {
	e := entry{key: string(kv.Key), revision: kv.ModRevision}
	parts := strings.Split(strings.TrimPrefix(e.key, l.prefix), "/")
	if json.Unmarshal(kv.Value, &e.service) != nil || e.TargetStrip < 0 || e.TargetStrip >= len(parts) || l.owner != "" && e.Owner != l.owner {
		return e, false
	}
	labels := parts[:len(parts)-e.TargetStrip]
	unreachable := func(label string) bool {
		return label == "" || label != strings.ToLower(label) || strings.Contains(label, ".")
	}
	slices.Reverse(labels)
	e.name = strings.Join(labels, ".")
	return e, !slices.ContainsFunc(labels, unreachable)
}

// sets gathers entries into record sets.
type sets map[endpoint.Key]*endpoint.Record

// add adds the values of an entry. If the entries of a set differ, the set gets the lowest TTL and
// the group that sorts last.
func (s sets) add(e *entry) {
	for _, recordType := range []string{e.hostType(), endpoint.RecordTypeTXT} {
		value := e.value(recordType)
		if value == "" {
			continue
		}
		key := endpoint.Key{Name: e.name, Type: recordType}
		set := s[key]
		if set == nil {
			set = &endpoint.Record{Name: e.name, Type: recordType, TTL: endpoint.TTL(e.TTL)}
			s[key] = set
		}
		if i, found := slices.BinarySearch(set.Values, value); !found {
			set.Values = slices.Insert(set.Values, i, value)
		}
		set.TTL = min(set.TTL, endpoint.TTL(e.TTL))
		if group, _ := set.Properties.Get(groupProperty); recordType != endpoint.RecordTypeTXT && group < e.Group {
			set.Properties = set.Properties.With(groupProperty, e.Group)
		}
	}
}

func gather(entries []entry) sets {
	found := sets{}
	for i := range entries {
		found.add(&entries[i])
	}
	return found
}
