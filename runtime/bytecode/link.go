package bytecode

import (
	"reflect"
	"slices"

	"rulec/internal/support/collect"
)

// Changes describe a policy by how it differs from one that is already compiled, its base.
type Changes struct {
	// Spec has every rule in order, but only the programs, settings and profiles that the base does not give.
	Spec
	// Kept gives the number in the base of each rule whose conditions are unchanged. It needs only its RuleInfo.
	Kept map[*RuleSpec]int
	// ProgramsOf returns RuleSpec.Programs for a rule of the base.
	ProgramsOf func(number int) []string
	// KeepsSetting and KeepsProfile say which of the base's still hold. All its programs do, unless Spec replaces them.
	KeepsSetting, KeepsProfile func(key string) bool
}

// Link returns a linked file: one that holds only the new records, and refers to those of f for the rest.
// It means what Encode would give for the whole policy, and opens only on f.
func (f *File) Link(changes *Changes) []byte {
	l := &linker{
		encoder: newEncoder(len(f.body), f.digest()), base: f,
		kept: map[Ref]keptRule{}, places: map[uint32]int{}, old: map[Ref]*Clause{}, oldSets: map[Ref]*SetSpec{},
	}
	l.body = slices.Grow(l.body, usualLinkedSize)
	var root [rootSize]uint32
	rules, touched := l.rules(changes)
	root[rootIndex], root[rootScopes] = l.index(touched)
	root[rootRules] = l.list(rules)
	root[rootPrograms] = uint32(f.section(rootPrograms))
	if len(changes.Programs) > 0 {
		root[rootPrograms] = l.merged(rootPrograms, anyKey, encodeEach(changes.Programs, l.command))
	}
	root[rootSets] = l.merged(rootSets, changes.KeepsSetting, l.settingSets(changes.Sets))
	root[rootProfiles] = l.merged(rootProfiles, changes.KeepsProfile, encodeEach(changes.Profiles, l.profile))
	root[rootSettings] = l.merged(rootSettings, changes.KeepsSetting, encodeEach(changes.Settings, l.texts))
	rootRef := l.record(root[:]...)
	return seal(l.body, Version|linked, rootRef)
}

// usualLinkedSize has room for new tables of programs and scopes, and for some hundred rules.
const usualLinkedSize = 256 << 10

type linker struct {
	*encoder
	base    *File
	kept    map[Ref]keptRule // by the rule's record in the base
	places  map[uint32]int   // of each rule's record, among the policy's rules
	old     map[Ref]*Clause  // the base's clauses, by their code
	oldSets map[Ref]*SetSpec
}

// keptRule is a rule of the base whose clauses the policy has too.
type keptRule struct {
	number, place int    // among the rules of the base, and of the policy
	ref           uint32 // its record, which is new if its attributes have changed
}

// rules writes the rules' records. It also returns the scopes that may differ from the base's, with their new clauses.
func (l *linker) rules(changes *Changes) (refs []uint32, touched map[string]*scopeSpec) {
	old := l.base.Rules()
	for _, rule := range old {
		l.adoptText(rule.Name(), rule.record().ref(ruleName)) // Rule.Overrides compares names by where they lie
	}
	reordered, last := false, 0
	for place, spec := range changes.Rules {
		number, isKept := changes.Kept[spec]
		var ref uint32
		if isKept {
			ref = l.keep(old[number], spec)
			l.kept[old[number].ref] = keptRule{number, place, ref}
			reordered, last = reordered || number < last, number
		} else {
			ref = l.reserveRules([]*RuleSpec{spec})[0]
			l.rule(ref, spec)
		}
		l.places[ref], refs = place, append(refs, ref)
	}
	touched = gatherScopes(changes.Rules, refs)
	for number, rule := range old {
		if l.kept[rule.ref].ref == uint32(rule.ref) && !reordered {
			continue
		}
		for _, program := range changes.ProgramsOf(number) {
			if touched[program] == nil {
				touched[program] = &noClauses
			}
		}
	}
	return refs, touched
}

var noClauses scopeSpec

// keep returns a record with the attributes of spec and the conditions of a rule of the base.
func (l *linker) keep(rule Rule, spec *RuleSpec) uint32 {
	if reflect.DeepEqual(rule.Info(), spec.RuleInfo) {
		return uint32(rule.ref)
	}
	ref := l.reserveRules([]*RuleSpec{spec})[0]
	l.rule(ref, spec)
	for _, word := range []int{ruleClauses, ruleReach} {
		copy(l.body[int(ref)-l.start+4*word:], rule.record()[4*word:][:4])
	}
	return ref
}

// settingSets encodes those that differ from the base's.
func (l *linker) settingSets(sets map[string]*SetSpec) []tableEntry {
	return collect.Map(sortedKeys(sets), func(key string) tableEntry {
		old, members := l.base.SettingSet(key), slices.Clone(sets[key].Members)
		slices.SortStableFunc(members, func(a, b Member) int { return int(a.Form) - int(b.Form) }) // as a set lists its paths
		if old.Exists() && slices.Equal(members, slices.AppendSeq(make([]Member, 0, len(members)), old.Members())) {
			return tableEntry{key, uint32(old.ref)}
		}
		return tableEntry{key, l.set(sets[key])}
	})
}

func anyKey(string) bool { return true }

// merged returns a table of the base's root, less the keys that it does not keep, and with these entries.
func (l *linker) merged(section int, keeps func(key string) bool, entries []tableEntry) uint32 {
	all := make([]tableEntry, 0, len(entries)+l.base.roomIn(l.base.section(section)))
	for key, ref := range l.base.entries(l.base.section(section)) {
		for len(entries) > 0 && entries[0].key <= key {
			all, entries = append(all, entries[0]), entries[1:]
		}
		if replaced := len(all) > 0 && all[len(all)-1].key == key; !replaced && keeps(key) {
			all = append(all, tableEntry{key, uint32(ref)})
		}
	}
	return l.table(append(all, entries...))
}

// index returns the general scope and the table of the others.
func (l *linker) index(touched map[string]*scopeSpec) (general, scopes uint32) {
	index := l.base.Index()
	general = uint32(index.general)
	var changed []tableEntry
	emptied := map[string]bool{}
	for _, program := range sortedKeys(touched) {
		if program == "" {
			general = l.relinkScope(index.general, touched[program])
			continue
		}
		old, _ := l.base.lookUp(index.scopes, program)
		if ref := l.relinkScope(old, touched[program]); ref == 0 {
			emptied[program] = true
		} else if ref != uint32(old) {
			changed = append(changed, tableEntry{program, ref})
		}
	}
	if len(changed)+len(emptied) == 0 {
		return general, uint32(index.scopes)
	}
	return general, l.merged(rootScopes, func(program string) bool { return !emptied[program] }, changed)
}
