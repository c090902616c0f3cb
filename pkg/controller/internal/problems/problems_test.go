package problems

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/hostmaster-dns/hostmaster/pkg/plan"
)

func TestAProblemIsReportedWhenItComesChangesAndGoes(t *testing.T) {
	var told []string
	set := NewSet(func(notice Notice) {
		if notice.Cleared {
			told = append(told, "over: "+notice.Problem.Message)
		} else {
			told = append(told, notice.Problem.Message)
		}
	})
	zone := Zone{ID: "1", Label: "example.com"}
	subject := Subject{Zone: zone, Name: "www"}
	replace := func(message string) {
		set.Replace(subject, At("www", plan.Problem{Resource: "ingress/shop/web", Message: message}))
	}

	replace("first")
	replace("first")
	replace("second")
	assert.Equal(t, []string{"first", "second"}, told)

	set.Suspend(zone)
	assert.Empty(t, set.Standing())
	assert.Equal(t, []string{"www"}, set.NamesIn(zone))
	replace("second")
	set.Clear(zone)
	assert.Equal(t, []string{"first", "second", "second", "over: second"}, told)
}
