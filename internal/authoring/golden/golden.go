package golden

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"rulec/compiler"
	"rulec/grammar"
	"rulec/internal/authoring/probe"
	"rulec/internal/support/atomicfile"
	"rulec/internal/support/bounded"
	"rulec/internal/support/collect"
	"rulec/runtime"
)

// Dir holds the golden files, below the working folder.
const Dir = "testdata/golden"

const (
	extension = ".golden"
	// A golden file's first line names its policy file, so that one whose source is gone can be found.
	headingPrefix = "# "
)

// Options choose what a run does.
type Options struct {
	Update  bool                  // write the golden files, and remove orphans, instead of comparing
	Run     *regexp.Regexp        // only the rules whose names match
	Mutate  []compiler.MutantKind // the changes that some case must notice
	Respell bool                  // other spellings of a deny's cases must be denied too
}

func (o Options) wants(rule *compiler.Rule) bool { return o.Run == nil || o.Run.MatchString(rule.Name) }

// OwnRules returns the rules that a policy is tested on: those written outside std and packs.
func OwnRules(policy *compiler.Policy) []*compiler.Rule {
	return slices.DeleteFunc(slices.Clone(policy.Rules), func(r *compiler.Rule) bool { return !r.Source.Own() || r.Decl == nil })
}

// Run tests a policy's own rules.
func Run(a *compiler.Analysis, o Options) (*Report, error) {
	engine := a.Engine()
	report := &Report{}
	expected := map[string]bool{}
	for _, rule := range OwnRules(a.Policy) {
		file := filepath.Join(folderOf(rule.Source), rule.Name+extension)
		expected[file] = true
		if !o.wants(rule) {
			continue
		}
		result, err := testRule(engine, rule, file, o.Update)
		if err != nil {
			return nil, err
		}
		report.add(result)
	}
	var err error
	if o.Run == nil {
		err = report.orphans(a.Policy, expected, o.Update)
	}
	if err == nil && o.Respell {
		err = report.respell(a.Policy, engine, o)
	}
	if err == nil && len(o.Mutate) > 0 {
		err = report.mutate(a, engine, o)
	}
	return report, err
}

// folderOf keeps the golden files of a source from outside the policy's folder inside Dir too.
func folderOf(source *compiler.Source) string {
	name := strings.NewReplacer("../", "", ":", "").Replace(strings.TrimSuffix(source.Name, compiler.Extension))
	return filepath.Join(Dir, filepath.FromSlash(name))
}

// Claims checks a rule's cases, and returns what its golden file should hold.
func Claims(engine *runtime.Engine, rule *compiler.Rule) (failures []Failure, records string, err error) {
	for _, claim := range []string{"matches", "ignores"} {
		if !slices.ContainsFunc(rule.Cases, func(c compiler.Case) bool { return c.Matches == (claim == "matches") }) {
			failures = append(failures, Failure{rule.Pos, MissingCase, fmt.Sprintf("%s has no `%s` case", rule.Name, claim)})
		}
	}
	var all strings.Builder
	for _, c := range rule.Cases {
		decision, err := engine.Decide(probe.Call(c))
		if err != nil {
			return nil, "", fmt.Errorf("%s: %w", c.Pos, err)
		}
		for _, problem := range FalseClaims(rule, c, decision) {
			failures = append(failures, Failure{c.Pos, FalseClaim, problem})
		}
		all.WriteString(record(c, decision))
	}
	return failures, all.String(), nil
}

func testRule(engine *runtime.Engine, rule *compiler.Rule, file string, update bool) (Result, error) {
	failures, records, err := Claims(engine, rule)
	result := Result{Name: rule.Name, Pos: rule.Pos, Cases: len(rule.Cases), Failures: failures}
	if err != nil {
		return result, err
	}
	fail := func(message string) {
		result.Failures = append(result.Failures, Failure{rule.Pos, GoldenFile, message})
	}
	_, recorded, err := read(file)
	switch missing := errors.Is(err, fs.ErrNotExist); {
	case err != nil && !missing:
		return result, err
	case !missing && recorded == records:
	case update:
		result.Updated = true
		return result, write(file, rule.Source, records)
	case missing:
		fail(fmt.Sprintf("%s has no golden file %s; write it with --update", rule.Name, filepath.ToSlash(file)))
	default:
		fail(fmt.Sprintf("the decisions differ from %s (-recorded +now); if that is intended, use --update\n%s",
			filepath.ToSlash(file), diff(recorded, records)))
	}
	return result, nil
}

// diff compares case by case, so that each changed verdict stands beside its call.
func diff(recorded, now string) string {
	cases := func(text string) string { return strings.ReplaceAll(text, "\n  ", " => ") }
	lines := strings.Split(udiff.Unified("", "", cases(recorded), cases(now)), "\n")[2:] // past the names of the files
	return strings.Join(slices.DeleteFunc(lines, func(line string) bool { return strings.IndexAny(line, "+-") != 0 }), "\n")
}

func read(file string) (source, records string, err error) {
	content, err := bounded.ReadFile(file, bounded.MaxFile)
	heading, records, _ := strings.Cut(grammar.Normalize(string(content)), "\n")
	records = strings.TrimRight(records, "\n")
	if records != "" {
		records += "\n"
	}
	return strings.TrimPrefix(heading, headingPrefix), records, err
}

func write(file string, source *compiler.Source, records string) error {
	return atomicfile.WriteAll(file, []byte(headingPrefix+Relative(source.Path)+"\n"+records), 0o644, 0o755)
}

// Relative returns a path as seen from the working folder, with forward slashes.
func Relative(path string) string {
	if cwd, err := os.Getwd(); err == nil && filepath.IsAbs(path) {
		if rel, err := filepath.Rel(cwd, path); err == nil {
			path = rel
		}
	}
	return filepath.ToSlash(path)
}

// orphans finds the golden files of this policy that no rule has. Other policies may share Dir.
func (r *Report) orphans(policy *compiler.Policy, expected map[string]bool, remove bool) error {
	var folders []string
	for _, source := range policy.Sources {
		if source.Own() {
			folders = append(folders, folderOf(source))
		}
	}
	sourceFolders := collect.Map(policy.Folders, Relative)
	err := filepath.WalkDir(filepath.FromSlash(Dir), func(file string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || filepath.Ext(file) != extension || expected[file] {
			return err
		}
		source, _, err := read(file)
		_, gone := os.Stat(source)
		wasOurs := gone != nil && slices.ContainsFunc(sourceFolders, func(dir string) bool { return dir == "." || strings.HasPrefix(source, dir+"/") })
		if err != nil || !wasOurs && !slices.Contains(folders, filepath.Dir(file)) {
			return err
		}
		name := filepath.ToSlash(file)
		if !remove {
			pos := grammar.Position{Filename: name, Line: 1, Column: 1}
			failure := Failure{pos, GoldenFile, "this golden file is orphaned: no rule has it; remove it with --update"}
			r.add(Result{Name: name, Pos: pos, Failures: []Failure{failure}})
			return nil
		}
		r.Removed = append(r.Removed, name)
		err = os.Remove(file)
		_ = os.Remove(filepath.Dir(file)) // it goes only if it is empty now
		return err
	})
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return err
}
