package runtime

import (
	"slices"

	"rulec/runtime/action"
	"rulec/runtime/bytecode"
)

// answerToTool ties a finding that follows from an MCP tool's description to the finding of the tool itself.
// Either the tool is allowed by its name, or each thing that it does is; the denies match both.
func (j *judge) answerToTool(f *Finding) {
	if f.Action.Derivation == action.NotDerived || len(j.Findings) == 0 {
		return
	}
	tool := &j.Findings[0]
	f.leftToTool = tool.Action.Standing == action.Plain
	for _, m := range tool.Matches {
		if m.Rule.Tier() == bytecode.Allow {
			f.toolAllows = append(f.toolAllows, m.Rule)
		}
	}
}

// ByTool reports whether the action needs no allow of its own, since its MCP tool needs one or has one.
func (f *Finding) ByTool() bool { return f.byTool(false) }

func (f *Finding) byTool(withShadow bool) bool {
	counts := func(allow bytecode.Rule) bool { return withShadow || !allow.Has(bytecode.Shadow) }
	return f.leftToTool || slices.ContainsFunc(f.toolAllows, counts)
}

// meantByAuthor reports whether a soft deny of std only objects to the very thing that the policy's author allows:
// whoever allows merge_pull_request by name means to merge.
func (f *Finding) meantByAuthor(deny bytecode.Rule, withShadow bool) bool {
	return f.Action.Derivation == action.Restated && deny.Has(bytecode.Standard) &&
		slices.ContainsFunc(f.toolAllows, func(allow bytecode.Rule) bool {
			return !allow.Has(bytecode.Standard) && !allow.Has(bytecode.Saved) && (withShadow || !allow.Has(bytecode.Shadow))
		})
}

// readOnlyByTool reports whether the allow of the action's MCP tool says that it changes nothing.
func (f *Finding) readOnlyByTool() bool {
	return slices.ContainsFunc(f.toolAllows, func(allow bytecode.Rule) bool {
		return allow.Has(bytecode.ReadOnly) && !allow.Has(bytecode.Shadow)
	})
}
