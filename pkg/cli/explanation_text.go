package cli

import (
	"strings"
	"time"
)

func (e *explanation) writeText(out *page) {
	if e.query.isObject {
		e.writeAboutObject(out)
	} else {
		e.writeAboutName(out)
	}
	writeVerdicts(out, e.UnreadKinds, false)
}

func (e *explanation) writeAboutObject(out *page) {
	object := e.Objects[0]
	out.line(bold, "%s", object.Resource)
	object.writeText(out, "  ")
	writeVerdicts(out, object.Verdicts, false)
	for _, name := range e.Names {
		out.line(plain, "")
		out.line(bold, "%s", name.Name)
		name.writeText(out, false)
	}
}

func (e *explanation) writeAboutName(out *page) {
	out.line(bold, "%s", e.query.text)
	for _, object := range e.Objects {
		out.line(plain, "  %s", object.Resource)
		object.writeText(out, "    ")
	}
	if len(e.Objects) == 0 {
		out.line(plain, "  No object mentions it. Only these kinds are read (--source): %s.", strings.Join(e.kinds, ", "))
	}
	e.Names[0].writeText(out, true)
}

func (o explainedObject) writeText(out *page, indent string) {
	for _, name := range o.Names {
		name.writeText(out, indent+"name    ")
	}
	for _, link := range o.Links {
		if link.Broken == "" {
			out.line(plain, "%svia     %s", indent, link.To)
		} else {
			out.line(yellow, "%svia     %s, which leads nowhere: %s", indent, link.To, link.Broken)
		}
	}
	for _, target := range o.Targets {
		target.writeText(out, indent+"target  ")
	}
	if len(o.Targets) == 0 {
		out.line(plain, "%starget  none", indent)
	}
	for _, annotation := range o.Misspelt {
		if annotation.Meant == "" {
			out.line(yellow, "%sThe annotation %s is not one that is read", indent, annotation.Key)
		} else {
			out.line(yellow, "%sThe annotation %s is not read; did you mean %s?", indent, annotation.Key, annotation.Meant)
		}
	}
	if o.LeftOut != "" {
		out.line(yellow, "%sThe whole object is left out: %s", indent, o.LeftOut)
	}
}

func (item tracedItem) writeText(out *page, label string) {
	if item.LeftOut == "" {
		out.line(plain, "%s%s, from %s", label, item.Value, item.From)
	} else {
		out.line(yellow, "%s%s, from %s, is left out: %s", label, item.Value, item.From, item.LeftOut)
	}
}

// writeText writes what is known of a name. With nameObjects, each verdict says whom it is for.
func (n explainedName) writeText(out *page, nameObjects bool) {
	for _, rival := range n.Rivals {
		out.line(plain, "  %s claims it too, with targets [%s]", rival.Resource, strings.Join(rival.Targets, ", "))
	}
	for _, zone := range n.Zones {
		zone.writeText(out)
	}
	writeVerdicts(out, n.Verdicts, nameObjects)
	if n.eventsErr != nil {
		out.line(faint, "  The controller's Events may say why it is pending, but they cannot be read: %v", n.eventsErr)
	}
	if event := n.Reported; event != nil {
		out.line(yellow, "  Reported %s ago: %s: %s", short(time.Since(event.Time).Round(time.Second)), event.Reason, event.Message)
	}
}

func (z explainedZone) writeText(out *page) {
	out.line(plain, "  Zone %s", zoneTitle(z.Name, z.ID))
	if z.unread {
		return
	}
	for _, record := range z.Records {
		out.line(plain, "    holds   %s", &record)
	}
	if len(z.Records) == 0 {
		out.line(plain, "    holds   nothing at this name")
	}
	if z.Wildcard != nil {
		for _, record := range z.Wildcard.Records {
			out.line(plain, "    answers with the wildcard %s%s", &record, parenthesis(z.Wildcard.Holder))
		}
	}
	for _, owner := range z.Owners {
		whose := "not us"
		if owner.Ours {
			whose = "us"
		}
		out.line(plain, "    owner   %q (%s), by the TXT record at %s%s", owner.Owner, whose, owner.Record, parenthesis(owner.Resource))
	}
	if len(z.Owners) == 0 && z.hasRegistry {
		out.line(plain, "    owner   none")
	}
	if z.Holder != "" {
		out.line(plain, "    goes to %s", z.Holder)
	}
	out.diff("    ", z.Edits)
}

func writeVerdicts(out *page, verdicts []verdict, nameObjects bool) {
	for _, v := range verdicts {
		message := v.Message
		// The message of a published name has the object in it.
		if nameObjects && v.Resource != "" && v.State != statePublished {
			message = "for " + v.Resource + ", " + message
		}
		out.line(v.State.look(), "  Verdict: %s: %s", v.State, message)
	}
}
