package endpoint

// Family is a group of record types that one object holds together at a name. A, AAAA and CNAME are
// one family, since a change of target can turn one into another. Each other type is its own
// family, which has the type's name.
type Family string

// FamilyAddresses is the family of A, AAAA and CNAME. It is the zero Family.
const FamilyAddresses Family = ""

// FamilyOf returns the family of a record type.
func FamilyOf(recordType string) Family {
	switch recordType {
	case RecordTypeA, RecordTypeAAAA, RecordTypeCNAME:
		return FamilyAddresses
	}
	return Family(recordType)
}

// FollowsAddresses reports whether the family's records come from an object's addresses, so that
// they are kept for a while when it loses those.
func (f Family) FollowsAddresses() bool { return f == FamilyAddresses || f == RecordTypePTR }
