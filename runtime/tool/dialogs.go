package tool

// OpensDialog reports whether a tool exists to put a question or a plan to the person. Its calls need no allow.
// A hook must not approve one, since the client may take that for the person's answer.
func OpensDialog(name string) bool {
	switch name {
	case "AskUserQuestion", "EnterPlanMode", "ExitPlanMode",
		"request_user_input", "request_user_input_async", "question", "ask_user", "enter_plan_mode", "exit_plan_mode":
		return true
	}
	return false
}
