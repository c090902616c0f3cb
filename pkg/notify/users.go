package notify

import (
	"maps"
	"slices"
	"sync"
)

// userIndex leads from a Secret or a Provider to the resources that use it, all by their keys. The
// zero value is ready, and is safe for concurrent use.
type userIndex struct {
	mu    sync.Mutex
	uses  map[string][]string
	users map[string]map[string]bool
}

// set replaces what a resource uses.
func (x *userIndex) set(user string, uses []string) {
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.uses == nil {
		x.uses = map[string][]string{}
		x.users = map[string]map[string]bool{}
	}
	for _, used := range x.uses[user] {
		delete(x.users[used], user)
		if len(x.users[used]) == 0 {
			delete(x.users, used)
		}
	}
	delete(x.uses, user)
	for _, used := range uses {
		if x.users[used] == nil {
			x.users[used] = map[string]bool{}
		}
		x.users[used][user] = true
		x.uses[user] = append(x.uses[user], used)
	}
}

func (x *userIndex) of(used string) []string {
	x.mu.Lock()
	defer x.mu.Unlock()
	return slices.Collect(maps.Keys(x.users[used]))
}
