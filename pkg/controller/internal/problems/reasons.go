package problems

import "github.com/hostmaster-dns/hostmaster/pkg/plan"

// The reasons that the parts of the controller give. Package controller exports and explains them.
const (
	ReasonRefused         plan.Reason = "Refused"
	ReasonZoneUnavailable plan.Reason = "ZoneUnavailable"
	ReasonDeletionHeld    plan.Reason = "DeletionHeld"
	ReasonContested       plan.Reason = "Contested"
)
