package controller_test

import (
	"time"

	"github.com/hostmaster-dns/hostmaster/endpoint"
	"github.com/hostmaster-dns/hostmaster/pkg/controller"
	"github.com/hostmaster-dns/hostmaster/source"
)

// wishes is what one run of the controller has been told, and what docs/start/ownership.md makes of it.
// It shares no code with the controller's claim store.
type wishes struct {
	options controller.Options
	sight   sight
	objects map[string]*endpoint.Claim
	// stakes are by unit and then by resource.
	stakes map[hostUnit]map[string]stake
	// fixed are the objects that were seen to change while broken. With that they gave up whatever
	// their ownership records had kept for them.
	fixed map[string]bool
	// givenUpAt is when an object last stopped asking for each unit.
	givenUpAt map[hostUnit]time.Time
}

// stake is what one object has to do with one unit.
type stake struct {
	// The object keeps the unit from one time until another, which is zero if there is no end.
	from, until time.Time
	addressless bool
	// witnessed is set if the object was seen to give the unit up.
	witnessed bool
}

func (s stake) keeps() bool { return s.until.IsZero() || time.Now().Before(s.until) }

func newWishes(options controller.Options, s sight) *wishes {
	return &wishes{
		options: options, sight: s,
		objects: map[string]*endpoint.Claim{}, stakes: map[hostUnit]map[string]stake{}, fixed: map[string]bool{},
		givenUpAt: map[hostUnit]time.Time{},
	}
}

// valuesAsked returns the values that a claim, which may be nil, has for each of its units.
func valuesAsked(c *endpoint.Claim) map[hostUnit][]string {
	if c == nil {
		return nil
	}
	asked := map[hostUnit][]string{}
	for _, name := range c.Names {
		asked[hostUnit{name, endpoint.FamilyAddresses}] = c.Targets
	}
	for _, record := range c.Records {
		unit := hostUnit{record.Name, endpoint.FamilyOf(record.Type)}
		asked[unit] = append(asked[unit], record.Values...)
	}
	return asked
}

func (w *wishes) take(update source.Update) {
	before := w.objects[update.Resource]
	if before != nil && update.Claim != nil && before.Equal(update.Claim) {
		return
	}
	if w.broken(update.Resource) && update.Witnessed {
		w.fixed[update.Resource] = true
	}
	w.objects[update.Resource] = update.Claim
	asked := valuesAsked(update.Claim)
	for unit := range valuesAsked(before) {
		if _, stillAsked := asked[unit]; !stillAsked {
			w.giveUp(unit, update)
		}
	}
	for unit, values := range asked {
		w.ask(unit, update, len(values) > 0 || update.Claim.Problem != "")
	}
}

func (w *wishes) giveUp(unit hostUnit, update source.Update) {
	w.givenUpAt[unit] = time.Now()
	s, found := w.stakes[unit][update.Resource]
	switch {
	case !found || s.witnessed:
	case !update.Witnessed:
		delete(w.stakes[unit], update.Resource)
	case s.keeps():
		w.stakes[unit][update.Resource] = stake{from: s.from, until: time.Now().Add(w.options.DeletionDelay), witnessed: true}
	default:
		w.stakes[unit][update.Resource] = stake{from: time.Now(), until: time.Now().Add(w.options.DeletionDelay), witnessed: true}
	}
}

func (w *wishes) ask(unit hostUnit, update source.Update, withoutEnd bool) {
	if w.stakes[unit] == nil {
		w.stakes[unit] = map[string]stake{}
	}
	s, found := w.stakes[unit][update.Resource]
	from := time.Now()
	if found && s.keeps() {
		from = s.from
	}
	switch {
	case withoutEnd:
		w.stakes[unit][update.Resource] = stake{from: from}
	case s.addressless:
	case update.Claim.NoGrace && found && (update.Witnessed || s.witnessed):
		w.giveUp(unit, update)
	case update.Claim.NoGrace:
		w.stakes[unit][update.Resource] = stake{from: from, until: time.Now(), addressless: true}
	default:
		w.stakes[unit][update.Resource] = stake{from: from, until: time.Now().Add(w.options.EmptyTargetGrace), addressless: true}
	}
}

func (w *wishes) broken(resource string) bool {
	c := w.objects[resource]
	return c != nil && c.Problem != ""
}

// keptSince reports whether some object has kept a unit from before a time until now.
func (w *wishes) keptSince(unit hostUnit, since time.Time) bool {
	for _, s := range w.stakes[unit] {
		if s.keeps() && s.from.Before(since) {
			return true
		}
	}
	return false
}

// lostUnwitnessed reports whether nothing keeps a unit, and nobody was seen to give it up. The
// resource is the one in its ownership record.
func (w *wishes) lostUnwitnessed(unit hostUnit, resource string) bool {
	if w.broken(resource) || w.fixed[resource] || endpoint.KindOf(resource) == w.sight.unread {
		return false
	}
	for _, s := range w.stakes[unit] {
		if s.keeps() || s.witnessed {
			return false
		}
	}
	return true
}
