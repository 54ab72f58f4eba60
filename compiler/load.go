package compiler

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"rulec/grammar"
	"rulec/internal/deployment/pack"
	"rulec/internal/guard/folders"
	"rulec/internal/support/collect"
	"rulec/rules"
)

// Extension ends the name of every source file in a folder.
const Extension = folders.SourceExtension

// Limits on a policy, std aside.
const (
	// MaxSourceSize bounds all its files together. 10,000 rules with their cases take about 3 MB.
	MaxSourceSize = grammar.MaxSize
	// maxEntries bounds the files and folders that are looked at. Each rule may have a golden file among them.
	maxEntries = 50_000
)

// Source is one file of a policy.
type Source struct {
	Path     string   // as it was reached; positions carry it
	Name     string   // relative to the policy, so that it is the same on every machine
	Text     string   // normalized
	Standard bool     // part of std
	Saved    bool     // kept by `rulec allow`
	Pack     *GitPack // nil unless it is from git
	Layer    Layer
	File     *grammar.File
	errors   []grammar.Error
	kept     bool   // it is not read from a file
	outline  bool   // of a file of std; see directory
	readText func() // fills in the Text of an outline, which is seldom needed
}

func (s *Source) withText() *Source {
	if s != nil && s.outline {
		s.readText()
	}
	return s
}

// LineAt returns the line that holds pos, or "" if it is not fit to show.
func (s *Source) LineAt(pos grammar.Position) string {
	s.withText()
	offset := min(pos.Offset, len(s.Text))
	line, _, _ := strings.Cut(s.Text[strings.LastIndexByte(s.Text[:offset], '\n')+1:], "\n")
	if !utf8.ValidString(line) || strings.ContainsFunc(line, func(r rune) bool { return r < ' ' && r != '\t' }) {
		return ""
	}
	return line
}

// without returns a copy of the source, less some of its declarations.
func (s *Source) without(unwanted func(*grammar.Decl) bool) *Source {
	kept, file := *s, *s.File
	kept.File, file.Decls = &file, slices.DeleteFunc(slices.Clone(file.Decls), unwanted)
	return &kept
}

func spans(d *grammar.Decl, pos grammar.Position) bool {
	return d.Pos.Filename == pos.Filename && d.Pos.Offset <= pos.Offset && pos.Offset < d.EndPos.Offset
}

func parseSource(path, name, text string) *Source {
	s := &Source{Path: path, Name: name, Text: grammar.Normalize(text)}
	s.File, s.errors = grammar.Parse(path, text)
	return s
}

// standardSources holds each file of std by its name in rules.FS. Each is parsed once, when needed.
var standardSources = sync.OnceValue(func() map[string]func() *Source {
	sources := map[string]func() *Source{}
	for _, name := range standardFiles("*", "*/*") {
		sources[name] = sync.OnceValue(func() *Source {
			s := parseSource(Std+"/"+name, Std+"/"+name, standardText(name))
			s.Standard = true
			return s
		})
	}
	return sources
})

func standardText(name string) string {
	text, _ := rules.FS.ReadFile(name) // it has been listed
	return string(text)
}

func standardFiles(globs ...string) []string {
	var names []string
	for _, glob := range globs {
		found, _ := fs.Glob(rules.FS, glob+Extension) // the globs are well formed
		names = append(names, found...)
	}
	return names
}

// Packs lists what may follow `use`: std, and each of its packs.
func Packs() []string {
	packs := []string{Std}
	for _, name := range standardFiles("*") {
		packs = append(packs, Std+"/"+strings.TrimSuffix(name, Extension))
	}
	return packs
}

// loader reads a policy's sources into a unit. It starts with std's programs, which every policy has.
type loader struct {
	*unit
	options    Options
	layer      Layer           // whose files are being read
	loaded     map[string]bool // by real path
	root       string          // the policy's file or folder, beside which the lock lies
	packs      map[packKey]*GitPack
	version    string // of the release
	strays     []stray
	size, seen int // the bytes read, and the entries of folders listed
}

func newLoader(o Options) *loader {
	l := &loader{unit: newUnit(), options: o, layer: User, loaded: map[string]bool{}, packs: map[packKey]*GitPack{}}
	l.loadStandard(standardFiles("programs/*"))
	return l
}

func (l *loader) load(paths []string) error {
	for _, given := range paths {
		if names := packFiles(given); names != nil {
			l.loadStandard(names)
			continue
		}
		given = filepath.Clean(given)
		if err := l.loadRoot(given, given == folders.Managed()); err != nil {
			return err
		}
	}
	l.reportStrays()
	return nil
}

// loadRoot takes in a whole policy, or a whole layer.
func (l *loader) loadRoot(root string, managed bool) (err error) {
	released := false
	if managed {
		released, err = l.loadRelease(root)
		if err != nil {
			return err
		}
	}
	l.root = root
	err = l.loadPath(root, filepath.Base(root), true)
	if released && errors.Is(err, errNoSource) {
		return nil
	}
	return err
}

func packFiles(name string) []string {
	if name == Std {
		return standardFiles("*")
	}
	if pack, ok := strings.CutPrefix(name, Std+"/"); ok && standardSources()[pack+Extension] != nil {
		return []string{pack + Extension}
	}
	return nil
}

func (l *loader) loadStandard(names []string) {
	for _, source := range l.standard(names...) {
		if l.sources[source.Path] != source {
			l.add(source)
		}
	}
}

// standard returns files of std, or their outlines if the policy is to be linked.
func (l *loader) standard(names ...string) []*Source {
	if l.hasOutlines() || l.options.Link && standardDirectory() != nil {
		return collect.Map(names, func(name string) *Source { return standardDirectory().outlines[name] })
	}
	// Parsing is most of a small policy's compile time, and the files are independent.
	var parsing sync.WaitGroup
	for _, name := range names {
		parsing.Go(func() { standardSources()[name]() })
	}
	parsing.Wait()
	return collect.Map(names, func(name string) *Source { return standardSources()[name]() })
}

// loadPath takes in a file, or every source below a folder.
func (l *loader) loadPath(file, name string, top bool) error {
	if _, overlaid := l.options.Overlay[file]; overlaid {
		return l.loadFile(file, name)
	}
	info, err := os.Stat(file)
	if err != nil {
		return err
	}
	if !info.IsDir() {
		return l.loadFile(file, name)
	}
	if top {
		name = ""
	}
	found := false
	err = fs.WalkDir(os.DirFS(file), ".", func(below string, entry fs.DirEntry, err error) error {
		l.seen++
		switch hidden := below != "." && strings.HasPrefix(path.Base(below), "."); {
		case err != nil:
			return fmt.Errorf("%s: %w", file, err)
		case l.seen > maxEntries:
			return fmt.Errorf("%s holds more than the limit of %d files and folders for a policy", file, maxEntries)
		case entry.IsDir() && hidden:
			return fs.SkipDir
		case entry.IsDir():
			l.policy.Folders = append(l.policy.Folders, filepath.Join(file, below))
		case folders.IsSource(entry.Name()):
			found = true
			return l.loadFile(filepath.Join(file, below), path.Join(name, below))
		case l.noteStray(filepath.Join(file, below), entry):
			found = true
		}
		return nil
	})
	if err == nil && !found {
		return fmt.Errorf("%s %w", file, errNoSource)
	}
	return err
}

var errNoSource = errors.New("holds no " + Extension + " file")

// identify returns the one name of a file that may be reached by several.
func identify(file string) (string, error) {
	absolute, err := filepath.Abs(file)
	if err != nil {
		return "", err
	}
	if real, err := filepath.EvalSymlinks(absolute); err == nil {
		return real, nil
	}
	return absolute, nil
}

func (l *loader) loadFile(file, name string) error {
	identity, err := identify(file)
	if err != nil {
		return err
	}
	l.policy.Files = append(l.policy.Files, file)
	if l.loaded[identity] {
		return nil
	}
	l.loaded[identity] = true
	if l.layer == Project && !folders.HasSourceExtension(identity) {
		// A mistake quotes its line to the agent, so a repository must not have any file read as a source.
		return fmt.Errorf("%s is not a %s file, or is a link to another kind of file", file, Extension)
	}
	text, overlaid := l.options.Overlay[file]
	if !overlaid {
		text, err = l.readSource(file)
		if err != nil {
			return err
		}
	}
	source := parseSource(file, name, text)
	source.Layer = l.layer
	l.add(source)
	return nil
}

func (l *loader) readSource(file string) (string, error) {
	info, err := os.Stat(file)
	switch {
	case err != nil:
		return "", err
	case !info.Mode().IsRegular():
		return "", fmt.Errorf("%s is not a regular file", file)
	case info.Size() > int64(MaxSourceSize-l.size):
		return "", fmt.Errorf("%s takes the policy past the limit of %d MB", file, MaxSourceSize>>20)
	}
	text, err := os.ReadFile(file)
	l.size += len(text)
	return string(text), err
}

func (l *loader) add(source *Source) {
	l.addSource(source)
	for _, err := range source.errors {
		l.errorf(Syntax, err.Pos, "%s", err.Message)
	}
	for _, decl := range source.File.Decls {
		if decl.Use != nil {
			l.use(source, decl.Use)
		}
	}
}

func (l *loader) use(from *Source, use *grammar.Use) {
	target := use.Target
	text, ok := target.Text()
	fromGit := target.String != nil && strings.HasPrefix(text, pack.Prefix)
	switch {
	case !ok:
		l.errorf(BadSource, target.Pos, "`use` takes std, one of its packs, or a quoted path")
	case use.As != nil && !fromGit:
		l.errorf(BadSource, use.As.Pos, "only a pack from git takes a name")
	case packFiles(text) != nil:
		l.loadStandard(packFiles(text))
	case from.kept:
	case fromGit:
		l.usePack(from, use, text)
	case strings.Contains(text, "://"):
		l.errorf(BadSource, target.Pos, "write a pack's address as \"git+URL@REF\"")
	case target.String == nil && strings.HasSuffix(text, Extension):
		l.errorf(BadSource, target.Pos, "write the path between double quotes: use %s", grammar.Quote(text))
	case target.String == nil:
		l.unknown(target.Pos, "pack", text, Packs())
	case from.Standard:
		name := path.Join(path.Dir(strings.TrimPrefix(from.Name, Std+"/")), text)
		if standardSources()[name] == nil {
			l.errorf(BadSource, target.Pos, "std has no file %s", name)
			return
		}
		l.loadStandard([]string{name})
	case from.Pack != nil:
		l.useInPack(from, target.Pos, strings.ReplaceAll(text, `\`, "/"))
	default:
		text = strings.ReplaceAll(text, `\`, "/")
		file, name := filepath.Join(filepath.Dir(from.Path), text), path.Join(path.Dir(from.Name), text)
		if filepath.IsAbs(text) {
			file, name = filepath.Clean(text), text
		}
		if err := l.loadPath(file, name, false); errors.Is(err, fs.ErrNotExist) {
			l.errorf(BadSource, target.Pos, "there is no file or folder %s", file)
		} else if err != nil {
			l.errorf(BadSource, target.Pos, "%v", err)
		}
	}
}
