package plan_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/registry"
)

func TestARecordThatIsPutBackKeepsItsOwnershipRecord(t *testing.T) {
	planner := newPlanner(registry.Config{OwnerID: "us"})
	zone := newZone(planner.Registry, "a-x.test TXT us:n/a")
	old := &endpoint.Record{Name: "x.test", Type: "A", Values: []string{"10.0.0.1"}}
	// The record made way for a CNAME, which failed. Then another address was wanted, which failed too.
	attempted := []endpoint.Edit{
		{Old: old},
		{New: &endpoint.Record{Name: "x.test", Type: "CNAME", Values: []string{"lb.test"}}},
		{New: &endpoint.Record{Name: "x.test", Type: "A", Values: []string{"10.0.0.2"}}},
	}
	assert.Equal(t, []endpoint.Edit{{New: old}}, planner.Undo(zone, "x.test", attempted, true))
}

func TestARecordIsNotPutBackWithoutItsOwnershipRecord(t *testing.T) {
	planner := newPlanner(registry.Config{OwnerID: "us"})
	zone := newZone(planner.Registry, "other.test A 10.0.0.9") // It has been restored from an older backup.
	attempted := []endpoint.Edit{
		{Old: &endpoint.Record{Name: "x.test", Type: "A", Values: []string{"10.0.0.1"}}},
		{New: &endpoint.Record{Name: "x.test", Type: "CNAME", Values: []string{"lb.test"}}},
	}
	assert.Empty(t, planner.Undo(zone, "x.test", attempted, true))
}
