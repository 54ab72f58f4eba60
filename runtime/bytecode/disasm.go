package bytecode

import (
	"fmt"
	"strconv"
	"strings"

	"rulec/runtime/action"
)

// Disassemble lists a rule's code, with constants and jump targets resolved.
func (r Rule) Disassemble() string {
	var out strings.Builder
	info := r.Info()
	fmt.Fprintf(&out, "%s %s", info.Tier, info.Name)
	if len(info.Overrides) > 0 {
		fmt.Fprintf(&out, " overrides %s", strings.Join(info.Overrides, ", "))
	}
	fmt.Fprintf(&out, "  # %s:%d\n", info.File, info.Line)
	for _, code := range r.Clauses() {
		out.WriteString("  when\n")
		for pc := range code.Len() {
			in := code.At(pc)
			fmt.Fprintf(&out, "  %4d  %s\n", pc, strings.TrimSpace(fmt.Sprintf("%-12s%s", in.Op, in.operands(pc))))
		}
	}
	return out.String()
}

func (in *Instruction) operands(pc int) string {
	var parts []string
	if in.Quantifier != Any {
		parts = append(parts, map[Quantifier]string{All: "all", Every: "every"}[in.Quantifier])
	}
	switch in.Op {
	case OpSkipIfNo, OpSkipIfYes, OpFrom:
		parts = append(parts, "-> "+strconv.Itoa(pc+1+int(in.N)))
	case OpKind:
		parts = append(parts, action.Kind(in.N).String())
	case OpWordAt, OpOperandAt, OpArgAt, OpArgCount, OpDepth:
		parts = append(parts, strconv.Itoa(int(in.N)))
	}
	if name := in.Name(); name != "" {
		parts = append(parts, strings.ReplaceAll(name, "\x01", "*"))
	}
	if in.Set.Exists() {
		var members []string
		for member := range in.Set.Members() {
			members = append(members, strconv.Quote(member.String()))
		}
		parts = append(parts, "["+strings.Join(members, ", ")+"]")
	}
	return strings.Join(parts, " ")
}
