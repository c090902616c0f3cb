package provider

import "github.com/hostmaster-dns/hostmaster/endpoint"

// Fit returns how many of the leading changes go into one call of [Zone.Apply]. The first always does.
func (z ZoneInfo) Fit(changes []endpoint.Change) int {
	size := len(changes)
	for _, limit := range z.Limits {
		total := 0
		for i, change := range changes[:size] {
			total += limit.Cost(change)
			if total > limit.Max {
				size = max(i, 1)
				break
			}
		}
	}
	return size
}
