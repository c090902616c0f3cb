package coredns

import (
	"encoding/json"

	clientv3 "go.etcd.io/etcd/client/v3"

	"github.com/hostmaster-dns/hostmaster/endpoint"
)

// transaction collects the writes of one Apply.
type transaction struct {
	layout
	read snapshot
	// puts are the new values of keys. One with neither host nor text is a deletion.
	puts map[string]service
	// absent are keys that must not exist.
	absent []string
}

// conditions hold if no key of the names was written since they were read, and none of the relied sets was deleted.
func (t *transaction) conditions(names []string, relied []endpoint.Key) []clientv3.Cmp {
	var all []clientv3.Cmp
	for _, name := range names {
		notLater := func(key string) clientv3.Cmp {
			return clientv3.Compare(clientv3.ModRevision(key), "<", t.read.revision+1)
		}
		all = append(all, notLater(t.key(name)), notLater(t.key(name)+"/").WithPrefix())
	}
	for _, key := range t.absent {
		all = append(all, clientv3.Compare(clientv3.CreateRevision(key), "=", 0))
	}
	for _, key := range relied {
		for _, e := range t.read.entries[key.Name] {
			if e.value(key.Type) != "" {
				all = append(all, unmoved(&e))
			}
		}
	}
	return all
}

func (t *transaction) ops() []clientv3.Op {
	var ops []clientv3.Op
	for key, value := range t.puts {
		if value.Host == "" && value.Text == "" {
			ops = append(ops, clientv3.OpDelete(key))
			continue
		}
		text, _ := json.Marshal(value) // strings and numbers cannot fail
		ops = append(ops, clientv3.OpPut(key, string(text)))
	}
	return ops
}
