package main

import (
	"fmt"
	"strings"
)

// rule is a generated rule in terms that every engine can express.
type rule struct {
	kind    string // run, read or fetch
	subject string // a program, a folder or a host
	deny    bool
}

func generateRules(n int) []rule {
	rules := make([]rule, n)
	for i := range rules {
		rules[i] = []rule{
			{kind: "run", subject: fmt.Sprint("tool", i)},
			{kind: "read", subject: fmt.Sprint("/srv/team", i)},
			{kind: "fetch", subject: fmt.Sprintf("api%d.example.com", i)},
		}[i%3]
		rules[i].deny = i%2 == 0
	}
	return rules
}

func gateSource(rules []rule) string {
	var out strings.Builder
	for i, r := range rules {
		tier, when, call := "allow", "", ""
		if r.deny {
			tier = "hard_deny"
		}
		switch r.kind {
		case "run":
			fmt.Fprintf(&out, "program %s {\n  flags --force -v\n  commands deploy status\n}\n\n", r.subject)
			when, call = "run "+r.subject+" deploy and flag --force", r.subject+" deploy --force"
		case "read":
			when, call = fmt.Sprintf(`read "%s/**"`, r.subject), "cat "+r.subject+"/a"
		default:
			when, call = fmt.Sprintf("fetch %q", r.subject), "curl https://"+r.subject
		}
		fmt.Fprintf(&out, "%s rule%d {\n  when %s\n  reason \"Generated.\"\n  matches %q\n  ignores \"true\"\n}\n\n", tier, i, when, call)
	}
	return out.String()
}
