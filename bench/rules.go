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

// patternSource returns rules that no program or exact name tells apart.
func patternSource(n int) string {
	shapes := []string{`tool "mcp__server%d__*"`, `fetch "*.team%d.example.com"`, `read "**/*.kind%d"`, `run "tool%d-*"`, `run git push and operand "team%d/*"`}
	var out strings.Builder
	for i := range n {
		fmt.Fprintf(&out, "ask rule%d { when %s }\n", i, fmt.Sprintf(shapes[i%len(shapes)], i))
	}
	return out.String()
}
