//go:build linux

package disk

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"rulec/runtime/action"
	"rulec/runtime/pattern"
)

// tree makes files, and links for contents that start with an arrow. ROOT stands for the folder that it returns.
func tree(t *testing.T, files map[string]string) string {
	root, err := filepath.EvalSymlinks(t.TempDir())
	for name, content := range files {
		name, content = filepath.Join(root, name), strings.ReplaceAll(content, "ROOT", root)
		if err == nil {
			err = os.MkdirAll(filepath.Dir(name), 0o755)
		}
		if target, isLink := strings.CutPrefix(content, "-> "); err == nil && isLink {
			err = os.Symlink(target, name)
		} else if err == nil {
			err = os.WriteFile(name, []byte(content), 0o644)
		}
	}
	if err != nil {
		t.Fatal(err)
	}
	return root
}

func TestResolve(t *testing.T) {
	root := tree(t, map[string]string{"a/b/file": "", "deep": "-> a/b", "whole": "-> ROOT/deep/file", "dangling": "-> a/new", "loop": "-> loop"})
	for name, want := range map[string]string{
		"whole": "a/b/file", "deep/../x": "a/x", "dangling": "a/new", "missing/../deep": "a/b", "loop": "loop",
	} {
		if got := new(Disk).Resolve(root + "/" + name); got != root+"/"+want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
}

func TestWalkHonoursGitignore(t *testing.T) {
	root := tree(t, map[string]string{
		".git/HEAD": "", ".gitignore": "*.log\r\n!keep.log\nbuild/\n/src/top\n", "src/.gitignore": "!own.log\n",
		"src/a.log": "", "src/keep.log": "", "src/own.log": "", "src/top": "", "src/build/x": "", "src/deep/top": "", "src/deep/build": "",
	})
	got := walk(root+"/src", &pattern.Skip{Ignored: true})
	if want := []string{".gitignore", "keep.log", "own.log", "deep/build", "deep/top"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

// The wanted files are those that ripgrep 15 reads.
func TestWalkReadsWhatIgnoreFilesTakeBack(t *testing.T) {
	for name, c := range map[string]struct {
		files map[string]string
		want  string
	}{
		"a hidden file":            {map[string]string{".git/HEAD": "", ".gitignore": "!.env", "s/.env": "", "s/.other": ""}, ".env"},
		"a hidden folder":          {map[string]string{".git/HEAD": "", ".gitignore": "!.c*/", "s/.ci/key": ""}, ".ci/key"},
		"by braces, after a mark":  {map[string]string{".git/HEAD": "", "s/.gitignore": "\ufeff!.{env,x}", "s/.env": ""}, ".env"},
		"by the repository's list": {map[string]string{".git/info/exclude": "!.env", "s/.env": ""}, ".env"},
		"outside a repository":     {map[string]string{".rgignore": "!.env", ".gitignore": "key", "s/.env": "", "s/key": ""}, ".env key"},
		"against a nearer file":    {map[string]string{".git/HEAD": "", ".ignore": "!key", "s/.gitignore": "key", "s/key": ""}, "key"},
		"not against one of git's": {map[string]string{".git/HEAD": "", ".gitignore": "!key", "s/.gitignore": "key", "s/key": ""}, ""},
		"in another repository":    {map[string]string{".git/HEAD": "", ".gitignore": "key", "s/key": "", "s/m/.git": "", "s/m/key": ""}, "m/key"},
	} {
		root := tree(t, c.files)
		if got := walk(root+"/s", &pattern.Skip{Hidden: true, Ignored: true}); strings.Join(got, " ") != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestWalkFollowsLinksOnlyIfTheProgramDoes(t *testing.T) {
	root := tree(t, map[string]string{"s/file": "-> ../keys/a", "s/folder": "-> ../keys", "keys/a": ""})
	for follows, want := range map[bool][]string{false: {"file", "folder"}, true: {"file", root + "/keys/a", "folder/a", root + "/keys/a"}} {
		if got := walk(root+"/s", &pattern.Skip{FollowsLinks: follows}); !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func walk(dir string, skip *pattern.Skip) (files []string) {
	new(Disk).Walk(pattern.Value(dir), action.Look{Skip: skip}, func(file string) bool {
		files = append(files, strings.TrimPrefix(file, dir+"/"))
		return true
	})
	return files
}

func TestGlobSaysWhenItMayHaveMissedSomething(t *testing.T) {
	files := map[string]string{"a/x.go": "", "a/link": "-> ../b", "b/y.go": ""}
	for i := range 30 {
		files[fmt.Sprint("many/", i)] = ""
	}
	root := pattern.Value(tree(t, files))
	for _, c := range []struct {
		glob     pattern.Value
		matches  int
		coverage action.Coverage
	}{
		{"/a/" + pattern.Star + ".go", 1, action.Complete}, {"/a/" + pattern.Star + "/y.go", 1, action.Complete},
		{"/none/" + pattern.Star, 0, action.Complete}, {"/many/29", 1, action.Complete},
		{"/a/" + pattern.Deep + "/y.go", 0, action.Skimmed}, {"/many/" + pattern.Star, 21, action.CutShort},
	} {
		if got := (&Disk{ownBound: 20}).Glob(root+c.glob, nil); len(got.Matches) != c.matches || got.Coverage != c.coverage {
			t.Errorf("%s: got %v", c.glob, got)
		}
	}
}

func TestTooManyLooksAreAnError(t *testing.T) {
	root := tree(t, map[string]string{"a": "", "b": ""})
	d := &Disk{bounded: true, listed: maxListed - 1}
	defer func() {
		if err, _ := recover().(error); err == nil || !strings.Contains(err.Error(), "limit") {
			t.Errorf("got %v", err)
		}
	}()
	d.Names(root)
}

func TestAPipeBlocksNothing(t *testing.T) {
	pipe := filepath.Join(t.TempDir(), "pipe")
	if err := syscall.Mkfifo(pipe, 0o600); err != nil {
		t.Fatal(err)
	}
	if _, ok := new(Disk).ReadFile(pipe); ok || len(walk(pipe, nil)) > 0 {
		t.Error("a pipe was read")
	}
}

func TestWorktreesMustPointBack(t *testing.T) {
	root := tree(t, map[string]string{
		"app/.git/HEAD": "ref: refs/heads/main\n", "app/src/a": "",
		"app/.git/worktrees/w/gitdir": "ROOT/w/.git\n", "app/.git/worktrees/w/HEAD": "ref: refs/heads/fix/a\n", "w/.git": "gitdir: ROOT/app/.git/worktrees/w\n",
		"app/.git/worktrees/forged/gitdir": "ROOT/other/.git\n", "other/.git/HEAD": "0123abc\n",
	})
	if place := Here(root+"/app/src", ""); place.Project != root+"/app" || !slices.Equal(place.Worktrees, []string{root + "/w"}) {
		t.Errorf("got %+v", place)
	}
	if place := Here(root+"/w", ""); !slices.Contains(place.Worktrees, root+"/app") {
		t.Errorf("got %+v", place)
	}
	for dir, want := range map[string]string{"/app/src": "main", "/w": "fix/a", "/other": ""} {
		if got := new(Disk).Branch(root + dir); got != want {
			t.Errorf("%s: got branch %q, want %q", dir, got, want)
		}
	}
}

func TestARepositoryCannotForgeAWorktree(t *testing.T) {
	root := tree(t, map[string]string{"app/.git": "gitdir: ../other/.git/worktrees/w\n", "other/.git/worktrees/w/gitdir": "ROOT/w/.git\n"})
	if place := Here(root+"/app", ""); len(place.Worktrees) > 0 {
		t.Errorf("got %v", place.Worktrees)
	}
}

func TestTMPDIRCannotWidenTheWorkspace(t *testing.T) {
	root := tree(t, map[string]string{"tmp": "-> /etc"})
	for dir, believed := range map[string]bool{"/home/dev/tmp": true, "/var/folders/a/T": true, "/etc": false, "/home/dev/work": false, root + "/tmp": false} {
		t.Setenv("TMPDIR", dir)
		if got := Here(root, root).Temp; (got != nil) != believed {
			t.Errorf("%s: got %v", dir, got)
		}
	}
}

func TestWalkTakesInTrackedFilesThatAreIgnored(t *testing.T) {
	root := tree(t, map[string]string{".git/HEAD": "", ".gitignore": "*.env\nout/\n", "a.env": "", "b.env": "", "out/kept": "", "out/new": ""})
	tracked := func(file string, _ bool) bool {
		return slices.Contains([]string{"/a.env", "/out", "/out/kept"}, file[len(root):])
	}
	if got := walk(root, &pattern.Skip{Ignored: true, Tracked: tracked}); strings.Join(got, " ") != ".gitignore a.env out/kept" {
		t.Errorf("got %v", got)
	}
}

func TestWalkEndsLoopsAndTellsWhenItIsCutShort(t *testing.T) {
	root := tree(t, map[string]string{"a/up": "-> ..", "a/b": "", "a/c": ""})
	look := action.Look{Skip: &pattern.Skip{FollowsLinks: true}}
	for bound, want := range map[int]action.Coverage{3: action.CutShort, 100: action.Complete} {
		if got := (&Disk{ownBound: bound}).Walk(pattern.Value(root), look, func(string) bool { return true }); got != want {
			t.Errorf("bound %d: got %d, want %d", bound, got, want)
		}
	}
}

// So many folders are listed by several threads.
func TestAWideWalkKeepsItsOrder(t *testing.T) {
	files := map[string]string{}
	var want []string
	for i := range 100 {
		name := fmt.Sprintf("part%03d/inner/file", i)
		files[name], want = "", append(want, name)
	}
	root := tree(t, files)
	if got := walk(root, nil); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	visited := 0
	new(Disk).Walk(pattern.Value(root), action.Look{}, func(string) bool {
		visited++
		return visited < 3
	})
	if visited != 3 {
		t.Errorf("a walk that was ended at the third file visited %d", visited)
	}
}
