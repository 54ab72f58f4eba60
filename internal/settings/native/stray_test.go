package native

import (
	"slices"
	"testing"
)

func TestStrays(t *testing.T) {
	for text, want := range map[string][]string{
		`{"permissions": {"files": {"deny": [".env", "keys/**"]}}}`:                 {"deny Read(.env)", "deny Read(keys/**)"},
		`{"permissions": {"files": {"write": {"deny": ["dist"]}}}}`:                 {"deny Edit(dist)"},
		`{"permissions": {"files": {"ask": ["db/*"]}}}`:                             {"ask Read(db/*)", "ask Edit(db/*)"},
		`{"permissions": {"bash": {"deny": ["rm -rf"], "allow": ["ls"]}}}`:          {"deny Bash(rm -rf *)", "allow Bash(ls *)"},
		`{"permissions": {"bash": {"git push*": "ask"}}}`:                           {"ask Bash(git push*)"},
		`{"permissions": {"deny": {"paths": ["a.db"]}}}`:                            {"deny Read(a.db)"},
		`{"permissions": {"deny": "Bash(rm *)"}}`:                                   {"deny Bash(rm *)"},
		`{"permissions": {"Deny": ["WebSearch"], "dney": ["Read(a)"]}}`:             {"deny WebSearch", "deny Read(a)"},
		`{"permissions": {"blockedDomains": ["https://a.test/"]}}`:                  {"deny WebFetch(domain:a.test)"},
		`{"permission": {"deny": ["Read(a)"]}, "permssions": {"ask": ["Edit(b)"]}}`: {"deny Read(a)", "ask Edit(b)"},
		`{"deny": ["Read(a)"], "disallowedTools": ["Bash(dd *)"]}`:                  {"deny Read(a)", "deny Bash(dd *)"},
		`{"ignorePatterns": ["dumps"], "allowedTools": ["Edit"]}`:                   {"deny Read(dumps)", "allow Edit"},
		`{"permissions": {"files": {"deny": {"except": ["a.txt"]}}}}`:               {"unclear a.txt"},
		`{"permissions": {"extra": ["Bash(ls)"], "denied": ["things"]}}`:            {"unclear Bash(ls)", "unclear things"},

		`{"permissions": {"deny": ["Read(a)"], "defaultMode": "ask", "additionalDirectories": ["../b"]}}`: nil,
		`{"permissions": {"_comment": "No pushing."}, "env": {"DENY": "Read(a)"}, "model": "opus"}`:       nil,
		`{"deniedMcpServers": [{"serverName": "a.b"}], "allowedHttpHookUrls": ["https://a.test/*"]}`:      nil,
	} {
		settings, err := ParseSettings("settings.json", []byte(text))
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, stray := range settings.Strays() {
			if len(stray.Meant) == 0 {
				got = append(got, "unclear "+stray.Text)
			}
			for _, entry := range stray.Meant {
				got = append(got, stray.Tier.String()+" "+entry.Text)
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s gives %q, not %q", text, got, want)
		}
	}
}
