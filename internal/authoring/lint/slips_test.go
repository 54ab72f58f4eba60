package lint_test

import (
	"strings"
	"testing"

	"rulec/internal/authoring/lint"
)

// slips holds rules for each code, with a part of the warning that each gets, or "" if it gets none.
var slips = map[string]map[string]string{
	lint.HoldsWithout: {
		`allow a { when run shipit and option --env not in ["prod"] }`:                        "add `and option --env`",
		`ask a { when run shipit and (flag -f or env STAGE is not "dev") }`:                   "no `env STAGE`",
		`allow a { when tool "mcp__s__t" and field site not in ["prod"] }`:                    "no `field site`",
		`allow a { when run shipit and operand not in ["prod"] }`:                             "add `and operand \"*\"`",
		`allow a { when run shipit and flag -f and option --env not in ["prod"] }`:            "no `option --env`",
		`condition c { when option --env not in ["prod"] } allow a { when run shipit and c }`: "no `option --env`",
		`allow a { when run shipit and option --env and option --env not in ["prod"] }`:       "",
		`allow a { when run shipit and option --env "*" and (option --env not in ["prod"]) }`: "",
		`allow a { when run shipit and not no operands and operand not in ["prod"] }`:         "",
		`allow a { when run shipit and not option --env in ["prod"] }`:                        "",
		`allow a { when run shipit and every option --env not in ["prod"] }`:                  "",
		`allow a { when run shipit and operand "*" and operand not in ["prod"] }`:             "",
		`allow a { when tool "mcp__s__t" and field site and field site not in ["prod"] }`:     "",
	},
	lint.LooseOr: {
		`ask a { when run git push and flag --force or flag --delete }`:   "every program",
		`ask a { when run git push and (flag --force or flag --delete) }`: "",
		`ask a { when run git push or run shipit and flag -f }`:           "",
	},
	lint.BranchForTarget: {
		`ask a { when run git push and branch "main" }`:                       "write `target`",
		`ask a { when run git push and branch "main" and target "{branch}" }`: "",
		`ask a { when run git commit and branch "main" }`:                     "",
	},
	lint.OpenHost: {
		`allow a { when fetch "*acme.com" }`:                     "notxacme.com",
		`allow a { when send "acme.com*" }`:                      "stranger.test",
		`allow a { when fetch /acme\.com/ }`:                     "acme.com.stranger.test",
		`allow a { when fetch and url "https://acme.com*" }`:     "stranger.test",
		`allow a { when fetch and url /https:\/\/acme\.com\// }`: "https://stranger.test/",
		`allow a { when fetch in ["acme.com", "*.acme.com"] }`:   "",
		`allow a { when fetch /(^|\.)acme\.com$/ }`:              "",
		`allow a { when fetch and url "https://acme.com/v1/*" }`: "",
		`allow a { when fetch "*.internal" }`:                    "",
		`ask a { when fetch "*acme.com" }`:                       "",
		`allow a { when fetch and url "https://*.acme.com/*" }`:  "",
	},
	lint.ShallowPath: {
		`hard_deny a { when read "data/*" }`:                          "write `**`",
		`hard_deny a { when read "data/customers" }`:                  "end a folder with `/**`",
		`hard_deny a { when read "payroll" matches "cat payroll" }`:   "",
		`hard_deny a { when read in ["data", "data/**"] }`:            "",
		`hard_deny a { when read in ["data/", "a.csv", "Makefile"] }`: "",
	},
	lint.Deletable: {
		`hard_deny a { when write "ledger/**" }`:                         "rm /home/dev/app/ledger/x",
		`hard_deny a { when write "ledger/**" when delete "ledger/**" }`: "",
		`hard_deny a { when write "ledger/**" and content /drop/ }`:      "",
	},
	lint.NotAGlob: {
		`ask a { when run shipit and option --env "prod|live" }`: "{a,b}",
		`ask a { when read "logs/day[0-9].txt" }`:                "range",
		`ask a { when run shipit and operand "^prod$" }`:         "between slashes",
		`ask a { when write "!docs/**" }`:                        "and not",
		`ask a { when read "app/[id]/page.tsx" }`:                "",
		`ask a { when run shipit and operand /^(prod|live)$/ }`:  "",
	},
}

func TestNewcomersSlips(t *testing.T) {
	const described = "use std\nprogram shipit { option --env  flag -f  operands: text }\n"
	for code, rules := range slips {
		for rule, want := range rules {
			t.Run(code, func(t *testing.T) {
				t.Parallel()
				warnings := check(t, map[string]string{"p.gate": described + rule}, "p.gate")
				got := ""
				for _, d := range warnings {
					if d.Code == code {
						got += d.Message + d.Witness
					}
				}
				if !strings.Contains(got, want) || want == "" && got != "" {
					t.Errorf("%s: got %q, want %q", rule, got, want)
				}
			})
		}
	}
}
