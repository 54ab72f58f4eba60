package runtime

import (
	"slices"

	"rulec/runtime/bytecode"
	"rulec/runtime/vm"
)

// raiseToFloors adds to a decision the denies of the policy's floors: the other layers, each of
// which reads the call by its own descriptions of programs.
func (e *Engine) raiseToFloors(d *Decision, call Call) (err error) {
	defer bytecode.Recover(&err)
	for _, policy := range e.floors() {
		floor := New(policy)
		lowered, err := floor.Lower(call)
		if err != nil {
			return err
		}
		other, err := floor.Judge(lowered)
		if err != nil {
			return err
		}
		d.addDenials(other)
	}
	return nil
}

// denialKey identifies what one rule says of one action, whichever compilation the rule is from.
type denialKey struct {
	file, rule, action string
	line               int
	verdict            Verdict
}

func (f *Finding) denialKeys() (keys []denialKey) {
	for _, m := range f.Matches {
		// A hold, or a deny that is overridden, still counts once the user forbids its topic.
		if m.Rule.Tier() != bytecode.Allow {
			info := m.Rule.Info()
			keys = append(keys, denialKey{info.File, info.Name, f.Action.String(), info.Line, f.denial(m, false)})
		}
	}
	return keys
}

func (d *Decision) addDenials(other *Decision) {
	told := map[denialKey]bool{}
	for i := range d.Findings {
		for _, key := range d.Findings[i].denialKeys() {
			told[key] = true
		}
	}
	for _, f := range other.Findings {
		news := false
		for _, key := range f.denialKeys() {
			news = news || !told[key]
		}
		if !news {
			continue
		}
		if f.Verdict <= Unknown {
			// What is allowed, or that nothing is, is not for a floor to say.
			f.Verdict = Allow
			f.Matches = slices.DeleteFunc(f.Matches, func(m vm.Match) bool { return m.Rule.Tier() == bytecode.Allow })
		}
		if f.shadow <= Unknown {
			f.shadow = Allow
		}
		d.Findings = append(d.Findings, f)
		d.Verdict, d.Shadow = max(d.Verdict, f.Verdict), max(d.Shadow, f.shadow)
	}
}
