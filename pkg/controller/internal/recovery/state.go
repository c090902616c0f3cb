package recovery

// State says what is tried next for a group of names.
type State int

// The states.
const (
	// Together sends several names in one batch. A group that fails in this state is split.
	Together State = iota
	// Alone sends one name by itself.
	Alone
	// Probing writes and removes just the fallback ownership record. Most plugins answer alike
	// whether they refuse an ownership name or are in trouble, and this tells the two apart.
	Probing
	// Confirming sends the name as usual once more, now that the provider is known to work.
	Confirming
	// Fallback sends the name with its ownership records under their fallback names.
	Fallback
	// Refused waits for a backoff.
	Refused
	// Done is the end.
	Done
)

// event is what came of an attempt for one name.
type event int

const (
	succeeded event = iota
	// ownershipRejected means that the provider has rejected a call with a new ownership record.
	ownershipRejected
	// ownershipFailed means that a call with only ownership records has failed for no stated reason.
	ownershipFailed
	failed
	backoffOver

	eventCount
)

// next is the table of transitions for a group of one name.
func (s State) next(e event) State {
	return [...][eventCount]State{
		//          succeeded, ownershipRejected, ownershipFailed, failed, backoffOver
		Alone:      {Done, Fallback, Probing, Refused, Alone},
		Probing:    {Confirming, Refused, Refused, Refused, Probing},
		Confirming: {Done, Fallback, Fallback, Refused, Confirming},
		Fallback:   {Done, Refused, Refused, Refused, Fallback},
		Refused:    {Refused, Refused, Refused, Refused, Alone},
		Done:       {Done, Done, Done, Done, Done},
	}[s][e]
}

// Urgency says what a group has to wait for.
type Urgency int

// The urgencies, the highest first.
const (
	// Outage is for a name that has no record until its change is finished or undone. It waits for nothing.
	Outage Urgency = iota
	// Prompt is for a fresh change that has only just failed. It waits for other fresh changes.
	Prompt
	// Paced waits for fresh changes, and for the pace of retries.
	Paced
)
