package lsp

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.lsp.dev/uri"

	"rulec/compiler"
	"rulec/grammar"
	"rulec/internal/guard/folders"
	"rulec/internal/support/atomicfile"
	"rulec/runtime"
)

// policyFolders are the names of the folders whose files make one policy.
var policyFolders = []string{folders.Project, "rules"}

// workspace holds the open files, and the policies to which they belong.
type workspace struct {
	roots   []string           // the policies that the user named
	texts   map[string]string  // of the open files, by path
	uris    map[string]uri.URI // as the editor spells them
	checked map[string]*policy // by root, until something changes
	// sound holds the last version of each policy that had no errors. While a line is being
	// typed, its file may not parse, and so defines no names.
	sound map[string]*policy
}

// policy is a checked policy. It has an engine unless it has errors.
type policy struct {
	*compiler.Analysis
	root   string
	engine *runtime.Engine
}

func newWorkspace() workspace {
	return workspace{texts: map[string]string{}, uris: map[string]uri.URI{}, checked: map[string]*policy{}, sound: map[string]*policy{}}
}

func (w *workspace) open(u uri.URI, text string) { w.texts[w.pathOf(u)], w.uris[w.pathOf(u)] = text, u }

func (w *workspace) close(u uri.URI) {
	delete(w.texts, w.pathOf(u))
	delete(w.uris, w.pathOf(u))
}

// pathOf returns the name by which the compiler knows a file.
func (w *workspace) pathOf(u uri.URI) string {
	path := withUpperDrive(filepath.Clean(u.FsPath()))
	if copies, err := standardCopies(); err == nil && folders.Within(filepath.Dir(path), copies) {
		_, name, _ := strings.Cut(filepath.ToSlash(path[len(copies)+1:]), "/")
		return name
	}
	return path
}

// withUpperDrive undoes an editor's `c:`, so that its paths equal the system's.
func withUpperDrive(path string) string {
	if drive := filepath.VolumeName(path); len(drive) == len("c:") {
		return strings.ToUpper(drive) + path[len(drive):]
	}
	return path
}

func standardCopies() (string, error) {
	cache, err := folders.Cache("")
	return filepath.Join(cache, "sources"), err
}

// uriOf returns where an editor finds a source. The files of std are in the binary, so it gets a copy to read.
func (w *workspace) uriOf(source *compiler.Source) (uri.URI, error) {
	if u, open := w.uris[source.Path]; open {
		return u, nil
	} else if !source.Standard {
		return uri.File(source.Path), nil
	}
	copies, err := standardCopies()
	if err != nil {
		return "", err
	}
	path := filepath.Join(copies, fmt.Sprintf("%.8x", sha256.Sum256([]byte(source.Text))), source.Path)
	_, err = os.Stat(path)
	if err != nil {
		err = atomicfile.WriteAll(path, []byte(source.Text), 0o444, 0o700)
	}
	return uri.File(path), err
}

// policyOf checks the policy to which an open file belongs: one that the user named, the
// folder of policies that holds it, or else the file alone.
func (w *workspace) policyOf(path string) (*policy, error) {
	if strings.HasPrefix(path, compiler.Std+"/") {
		return w.check(compiler.Std)
	}
	for _, root := range slices.Concat(w.roots, foldersAbove(path)) {
		p, err := w.check(root)
		if err != nil || p.SourceAt(grammar.Position{Filename: path}) != nil {
			return p, err
		}
	}
	return w.check(path)
}

func foldersAbove(path string) []string {
	user, _ := folders.User() // without a home, there is no such folder
	for dir := filepath.Dir(path); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if slices.Contains(policyFolders, filepath.Base(dir)) || dir == user || dir == folders.Managed() {
			return []string{dir}
		}
	}
	return nil
}

func (w *workspace) check(root string) (*policy, error) {
	if p := w.checked[root]; p != nil {
		return p, nil
	}
	// A file that was never saved is not found in its folder.
	var unsaved []string
	for path := range w.texts {
		if _, err := os.Stat(path); err != nil && folders.Within(filepath.Dir(path), root) {
			unsaved = append(unsaved, path)
		}
	}
	slices.Sort(unsaved)
	options := compiler.Options{Overlay: w.texts, Link: root != compiler.Std} // a file of std is browsed in full
	analysis, err := options.Analyze(append([]string{root}, unsaved...)...)
	if err != nil && len(unsaved) > 0 {
		analysis, err = options.Analyze(unsaved...) // they may be the folder's first files
	}
	if err != nil {
		return nil, err
	}
	p := &policy{Analysis: analysis, root: root}
	if len(analysis.Errors) == 0 {
		p.engine = analysis.Engine()
		w.sound[root] = p
	}
	w.checked[root] = p
	return p, nil
}
