package endpoint_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/hostmaster-dns/hostmaster/endpoint"
)

func TestEachExtraIsKeptAndCompared(t *testing.T) {
	for _, extras := range []endpoint.Extras{
		{SetIdentifier: "blue"},
		{Properties: endpoint.ProviderSpecific{{Name: "aws/weight", Value: "1"}}},
		{UnknownNames: []string{"*"}},
		{WhyNoAddress: "its Gateway is missing"},
		{Unclear: []string{endpoint.AnyName}},
		{Warnings: []endpoint.Warning{{Message: "the ttl is ignored"}}},
		{RequestedAt: "now"},
	} {
		claim := &endpoint.Claim{}
		claim.SetExtras(extras)
		assert.Equal(t, extras, claim.Extras())
		assert.False(t, claim.Equal(&endpoint.Claim{}), "%+v", extras)
		assert.True(t, claim.Equal(claim.Clone()), "%+v", extras)

		copied := *claim
		copied.SetExtras(endpoint.Extras{})
		assert.Equal(t, endpoint.Claim{}, copied)
		assert.Equal(t, extras, claim.Extras())
	}
}

func TestACloneSharesNoListOfItsExtras(t *testing.T) {
	newExtras := func() endpoint.Extras {
		return endpoint.Extras{
			Properties: endpoint.ProviderSpecific{{Name: "a"}}, UnknownNames: []string{"a"}, Unclear: []string{"a"},
			Warnings: []endpoint.Warning{{Name: "a"}},
		}
	}
	claim := &endpoint.Claim{}
	claim.SetExtras(newExtras())
	cloned := claim.Clone().Extras()
	clear(cloned.Properties)
	clear(cloned.UnknownNames)
	clear(cloned.Unclear)
	clear(cloned.Warnings)
	assert.Equal(t, newExtras(), claim.Extras())
}
