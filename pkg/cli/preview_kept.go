package cli

import (
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/hostmaster-dns/hostmaster/pkg/plan"
)

// keptNames are the names that no object wants, and that stay for one reason.
type keptNames struct {
	Reason plan.Reason `json:"reason"`
	// Message is about the first of the names.
	Message string   `json:"message"`
	Names   []string `json:"names"`
}

// title names only one of the names, since a zone under --policy=upsert-only can have thousands.
func (k keptNames) title() string {
	if len(k.Names) == 1 {
		return "keep " + k.Names[0] + ", which no object wants"
	}
	return fmt.Sprintf("keep %d names that no object wants, such as %s", len(k.Names), k.Names[0])
}

// keptCollector gathers what the controller's OnKept tells. Its zero value is ready, and it is safe
// for concurrent use.
type keptCollector struct {
	mu sync.Mutex
	// messages are by reason, and then by name.
	messages map[plan.Reason]map[string]string
}

func (c *keptCollector) add(name string, why plan.Problem) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.messages == nil {
		c.messages = map[plan.Reason]map[string]string{}
	}
	if c.messages[why.Reason] == nil {
		c.messages[why.Reason] = map[string]string{}
	}
	c.messages[why.Reason][name] = why.Message
}

func (c *keptCollector) byReason() []keptNames {
	c.mu.Lock()
	defer c.mu.Unlock()
	var groups []keptNames
	for _, reason := range slices.Sorted(maps.Keys(c.messages)) {
		names := slices.Sorted(maps.Keys(c.messages[reason]))
		groups = append(groups, keptNames{Reason: reason, Message: c.messages[reason][names[0]], Names: names})
	}
	return groups
}
