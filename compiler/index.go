package compiler

import (
	"rulec/runtime/action"
	"rulec/runtime/bytecode"
)

// neededFacts returns the facts without which c is false.
func neededFacts(c *Cond) (facts bytecode.Facts) {
	switch c.Op {
	case bytecode.OpAnd:
		for _, kid := range c.Kids {
			facts |= neededFacts(kid)
		}
	case bytecode.OpOr:
		facts = ^facts
		for _, kid := range c.Kids {
			facts &= neededFacts(kid)
		}
	default:
		facts = c.Needs()
	}
	return facts
}

// keys returns the tests on sets without which c is false.
func keys(c *Cond) (tests []bytecode.InstructionSpec) {
	for _, term := range flatten(nil, c, bytecode.OpAnd) {
		if term.Set != nil {
			tests = append(tests, term.InstructionSpec)
		}
	}
	return tests
}

// offers returns where the index must offer a clause. vm.Matcher.Append is its counterpart.
func offers(c *Cond, code []bytecode.Step) (all []bytecode.Offer) {
	seen, start := map[bytecode.Offer]bool{}, starter{code, map[*bytecode.SetSpec]members{}}
	add := func(offer bytecode.Offer) {
		if !seen[offer] {
			seen[offer] = true
			if offer.Start = start.at(offer); offer.Start <= len(code) {
				all = append(all, offer)
			}
		}
	}
	for _, n := range needs(c) {
		for kind := range action.KindCount {
			if n.kinds&(1<<kind) == 0 {
				continue
			}
			offer := bytecode.Offer{Program: n.program, Kind: kind}
			for _, offer.Part = range n.parts(kind) {
				add(offer)
			}
		}
	}
	return all
}

// parts returns those under which a need is offered to a kind of action. The empty one asks for nothing.
func (n need) parts(kind action.Kind) []string {
	switch {
	case n.program != "":
		return []string{n.word}
	case kind.OnPath():
		return bytecode.Spellings(n.part)
	}
	return []string{n.part}
}

// starter finds the first test of a clause whose outcome does not follow from where it is offered.
type starter struct {
	code []bytecode.Step
	sets map[*bytecode.SetSpec]members
}

// members are the exact texts of a set.
type members struct {
	exact map[string]bool
	whole bool // it has no other members
}

func (s starter) at(offer bytecode.Offer) (pc int) {
	for pc < len(s.code) {
		step := &s.code[pc]
		var outcome bool
		switch {
		case step.Op == bytecode.OpKind:
			outcome = action.Kind(step.N) == offer.Kind
		case step.Op == bytecode.OpProgram && offer.Program != "":
			set := s.members(step.Set)
			if outcome = set.exact[offer.Program]; !outcome && !set.whole {
				return pc
			}
		default:
			return pc
		}
		if outcome != step.Negated {
			pc += step.Pass
		} else {
			pc += step.Fail
		}
	}
	return pc
}

func (s starter) members(spec *bytecode.SetSpec) members {
	set, ok := s.sets[spec]
	if !ok {
		set = members{map[string]bool{}, true}
		for _, m := range spec.Members {
			set.exact[exactText(m)], set.whole = true, set.whole && m.Exact()
		}
		s.sets[spec] = set
	}
	return set
}
