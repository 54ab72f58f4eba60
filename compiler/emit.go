package compiler

import "rulec/runtime/bytecode"

// Spec returns the rule's code and index keys.
func (r *Rule) Spec() *bytecode.RuleSpec {
	spec := &bytecode.RuleSpec{RuleInfo: r.RuleInfo}
	for _, cond := range r.When {
		code, _ := emit(nil, cond)
		spec.Clauses = append(spec.Clauses, bytecode.Clause{Code: code, Keys: indexKeys(cond)})
	}
	return spec
}

// emit appends a condition's code, and returns how deep a stack it needs.
func emit(code []bytecode.InstructionSpec, c *Cond) (_ []bytecode.InstructionSpec, depth int) {
	switch c.Op {
	case bytecode.OpNot:
		code, depth = emit(code, c.Kids[0])
		return append(code, bytecode.InstructionSpec{Op: bytecode.OpNot}), depth
	case bytecode.OpFrom:
		start := len(code)
		code, depth = emit(append(code, bytecode.InstructionSpec{Op: bytecode.OpFrom}), c.Kids[0])
		code[start].N = len(code) - start - 1
		return code, depth
	case bytecode.OpAnd:
		return emitChain(code, c, bytecode.OpSkipIfNo)
	case bytecode.OpOr:
		return emitChain(code, c, bytecode.OpSkipIfYes)
	}
	return append(code, c.InstructionSpec), 1
}

// emitChain stops at the first kid that settles the outcome. Doubt settles neither `and` nor `or`.
func emitChain(code []bytecode.InstructionSpec, c *Cond, skip bytecode.Op) (_ []bytecode.InstructionSpec, depth int) {
	var skips []int
	for i, kid := range flatten(nil, c, c.Op) {
		if i == 0 {
			code, depth = emit(code, kid)
			continue
		}
		skips = append(skips, len(code))
		var kidDepth int
		code, kidDepth = emit(append(code, bytecode.InstructionSpec{Op: skip}), kid)
		code, depth = append(code, bytecode.InstructionSpec{Op: c.Op}), max(depth, kidDepth+1)
	}
	for _, at := range skips {
		code[at].N = len(code) - at - 1
	}
	return code, depth
}

func flatten(all []*Cond, c *Cond, op bytecode.Op) []*Cond {
	if c.Op != op {
		return append(all, c)
	}
	for _, kid := range c.Kids {
		all = flatten(all, kid, op)
	}
	return all
}
