package pack

import "testing"

func TestParseAddress(t *testing.T) {
	for text, want := range map[string][4]string{
		"git+https://h.test/a/rules.git@v1":          {"https://h.test/a/rules.git", "", "v1", "rules"},
		"git+git@h.test:rules.git@release/2.x":       {"git@h.test:rules.git", "", "release/2.x", "rules"},
		"git+ssh://git@h.test:22/a//packs/db/@main":  {"ssh://git@h.test:22/a", "packs/db", "main", "db"},
		"git+https://h.test/@scope/my.rules@db%401":  {"https://h.test/@scope/my.rules", "", "db@1", "my_rules"},
		"git+file:///srv/rules/.git//a@refs/tags/v1": {"file:///srv/rules/.git", "a", "refs/tags/v1", "a"},
		"git+ssh://[::1]/srv/rules/.git@main":        {"ssh://[::1]/srv/rules/.git", "", "main", "rules"},
	} {
		a, err := ParseAddress(text)
		if got := [4]string{a.URL, a.Folder, a.Ref, a.Name()}; err != nil || got != want {
			t.Errorf("%s: got %q, %v", text, got, err)
		}
		if again, _ := ParseAddress(a.String()); again != a {
			t.Errorf("%s is written as %s", text, a)
		}
	}
	for _, text := range []string{
		"git+https://h.test/a", "git+git@h.test:a/b", "git+ssh://git@h.test/a/b", "git+https://h.test/a@", "git+@main",
		"git+--upload-pack=x@main", "git+ssh://-oProxyCommand=x/a@main", "git+me@-oX:a@main", "git+ext::sh -c x@main",
		"git+fd::3@main", "git+foo://h.test/a@main", "git+https://me:secret@h.test/a@main", "git+/a@--all", "git+/a@+main",
		"git+/a@a..b", "git+/a@refs/*", "git+/a//../b@main", "git+/a\n@main",
	} {
		if a, err := ParseAddress(text); err == nil {
			t.Errorf("%q is read as %#v", text, a)
		}
	}
}

func TestAHashIgnoresOnlyLineEndsAndByteOrderMarks(t *testing.T) {
	plain := Files{"a.gate": "x\ny\n"}.Hash()
	if (Files{"a.gate": "\ufeffx\r\ny\r\n"}).Hash() != plain || (Files{"b.gate": "x\ny\n"}).Hash() == plain {
		t.Error("the hash is not that of the names and the normalized text")
	}
}
