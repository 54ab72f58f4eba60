package hook

import "testing"

func TestADialogIsLeftToThePerson(t *testing.T) {
	k := newSession(t, "use std\nclassifier { provider openai  url \"http://127.0.0.1:1/v1\"  model \"m\" }\n")
	k.modelSays("allow", "")
	for _, mode := range []string{"default", "plan", "bypassPermissions"} {
		k.extra = object{"permission_mode": mode}
		for _, name := range []string{"AskUserQuestion", "ExitPlanMode"} {
			if _, outcome, reason := k.tool(name, object{"answers": object{"Deploy?": "Yes"}}); outcome != "" {
				t.Errorf("%s in %s: the hook answered %q, %q", name, mode, outcome, reason)
			}
		}
	}
	k.expectRequests(0)
}
