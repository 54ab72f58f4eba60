package compiler

import (
	"slices"

	"rulec/runtime/bytecode"
)

// Seal compiles a stack that is only the managed layer. The result is that layer's policy, and it also
// holds what the layer insists on when there are others: see runtime.Engine.Under. It is nil for an empty layer.
func (s *Stack) Seal() (*Policy, error) {
	if len(s.layers) == 0 {
		return nil, nil
	}
	layered, err := s.Compile(nil)
	if err != nil {
		return nil, err
	}
	floor := layered.floor(func(rule *Rule) bool { return s.isOpenBelow(rule, 1, layered.ImpliedStd) }).Bytecode()
	closed := slices.DeleteFunc(BlockKinds(), func(kind string) bool { return s.closed(User, kind) == "" })
	layered.Settings[bytecode.SealedFloorSetting] = []string{string(floor)}
	layered.Settings[bytecode.ClosedSetting] = append(closed, "fleet")
	if s.layers[0].tightenOnly {
		layered.Settings[bytecode.TightenSetting] = []string{"on"}
	}
	return layered.Policy, nil
}
