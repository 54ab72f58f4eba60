package loss

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"rulec/internal/support/collect"
	"rulec/runtime/action"
	"rulec/runtime/disk"
	"rulec/runtime/internal/git"
	"rulec/runtime/pattern"
)

// discarded returns what a command of git's throws away.
func (s *Survey) discarded(run *action.Action) *stake {
	command := run.Command
	at := &stake{certain: run.Standing == action.Plain}
	operands, known := textsOf(command.Discarded)
	wholeWorktree := command.Discards&action.DiscardsWorktree != 0
	if !run.Cwd.Known() || wholeWorktree && len(operands) != 1 {
		return s.unknown(run, "the files that it discards are not known")
	}
	dir := string(run.Cwd)
	if wholeWorktree {
		dir, operands = s.worktreeNamed(run, operands[0]), nil
	}
	repository := s.checkout(dir)
	if dir == "" || repository == nil || !s.inProject(s.call.Place.Spelling(dir)) {
		return nil
	}
	selection := git.Selection{
		Modified:  wholeWorktree || command.Discards&action.DiscardsChanges != 0,
		Untracked: wholeWorktree || command.Discards&action.DiscardsUntracked != 0,
		Ignored:   wholeWorktree || command.Discards&action.DiscardsIgnored != 0,
	}
	if known {
		selection.Paths = s.pathspec(repository, dir, operands...)
	}
	// What is ignored now may no longer be once an earlier command has changed an ignore file.
	if selection.Untracked && (s.followsWrite(run) || len(s.earlierRuns(run)) > 0) {
		selection.Ignored = true
	}
	others := s.addUnsaved(at, repository, selection, true)
	if wholeWorktree || selection.Untracked && forces(command) > 1 {
		for _, other := range others {
			if selection.Paths.Match(other) && (wholeWorktree || !repository.MayTrack(other, false)) {
				s.addTree(at, repository.Top+"/"+other, s.spelt(repository.Top+"/"+other), maxListed)
			}
		}
	}
	if selection.Modified && !wholeWorktree {
		s.addReplaced(at, run, repository, selection.Paths)
	}
	at.addFolders(s.spelt(repository.Top))
	return at
}

// textsOf returns nothing unless all the values are known.
func textsOf(values []pattern.Value) (texts []string, known bool) {
	for _, value := range values {
		if !value.Known() {
			return nil, false
		}
		texts = append(texts, string(value))
	}
	return texts, true
}

// forces counts a command's `-f`. With two, git clean deletes other repositories too.
func forces(command *action.Command) int {
	return collect.Count(command.Options, func(option action.Option) bool { return option.Is("--force") })
}

func (s *Survey) followsWrite(run *action.Action) bool {
	return slices.ContainsFunc(s.call.Actions[:run.Index], func(a *action.Action) bool {
		return a.Kind == action.Write || a.Kind == action.Delete
	})
}

// earlierRuns returns the commands of the same program that come before one in the call.
func (s *Survey) earlierRuns(run *action.Action) (commands []*action.Command) {
	for _, a := range s.call.Actions[:run.Index] {
		if a.Kind == action.Run && a.Command.Program == run.Command.Program {
			commands = append(commands, a.Command)
		}
	}
	return commands
}

// addReplaced adds what lies where git will write files. It replaces untracked and ignored ones without a word.
func (s *Survey) addReplaced(at *stake, run *action.Action, repository *git.Repository, paths git.Pathspec) {
	// An earlier command may add files to the index, ignored ones if forced, or move a branch.
	earlier := s.earlierRuns(run)
	unsure := git.Selection{Paths: paths, Untracked: len(earlier) > 0}
	unsure.Ignored = slices.ContainsFunc(earlier, func(command *action.Command) bool { return forces(command) > 0 })
	names := repository.Displaced(paths)
	for _, revision := range s.revisions(run) {
		differing, readable := repository.Differing(string(revision), paths)
		names = append(names, differing...)
		if !readable || len(earlier) > 0 && revision != "HEAD" {
			unsure.Untracked, unsure.Ignored = true, true
		}
	}
	for _, name := range names {
		submodule := s.addInTheWay(at, repository.Top, name)
		if submodule != "" && entersSubmodules(run.Command, repository) {
			s.keepInCase(submodule)
			at.partial = true
		}
	}
	if !unsure.Untracked {
		return
	}
	maybe := &stake{}
	s.addUnsaved(maybe, repository, unsure, false)
	at.files = append(at.files, maybe.files...)
	at.partial = at.partial || maybe.unseen != ""
}

// revisions returns HEAD, and each other argument that may name the commit from which a command takes files.
func (s *Survey) revisions(run *action.Action) []pattern.Value {
	command := run.Command
	revisions := []pattern.Value{"HEAD"}
	operands := command.Operands()
	if len(operands) > len(command.Discarded) {
		revisions = append(revisions, operands[0])
	}
	for _, option := range command.Options {
		if option.HasValue {
			revisions = append(revisions, option.Value)
		}
	}
	repository := s.checkout(string(run.Cwd))
	// In `git checkout a b`, the first operand is a path if it is no revision.
	return slices.DeleteFunc(slices.Compact(revisions), func(revision pattern.Value) bool {
		_, err := os.Lstat(disk.Native(string(s.call.Place.Clean(run.Cwd, revision))))
		return err == nil && !repository.HasRevision(string(revision))
	})
}

// addInTheWay adds what must go for a file to be written: what has its name, or a file with that of one of its folders.
// If that is a submodule, it returns its folder instead.
func (s *Survey) addInTheWay(at *stake, top, name string) (submodule string) {
	clean := top
	for part := range strings.SplitSeq(name, "/") {
		clean += "/" + part
		info, err := os.Lstat(disk.Native(clean))
		switch {
		case err != nil:
			return ""
		case !info.IsDir():
			at.add(s.spelt(clean), info, true)
			return ""
		}
	}
	if inner := s.checkout(clean); inner != nil && inner.Top == clean {
		return clean
	}
	s.addTree(at, clean, s.spelt(clean), maxListed)
	return ""
}

func entersSubmodules(command *action.Command, repository *git.Repository) bool {
	return repository.Config.Bool("submodule.recurse") || slices.ContainsFunc(command.Args, func(arg pattern.Value) bool {
		return arg == "submodule" || arg.Has("--recurse") || arg.Has("submodule.recurse")
	})
}

// addFolders adds those between the files and the top, so that one which goes with its files gets its mode back.
func (at *stake) addFolders(top string) {
	added := map[string]bool{}
	for _, file := range at.files {
		for dir := filepath.Dir(file.Path); len(dir) > len(top) && !added[dir]; dir = filepath.Dir(dir) {
			added[dir] = true
			if info, err := os.Lstat(dir); err == nil {
				at.add(dir, info, file.Foreseen)
			}
		}
	}
}

// worktreeNamed returns the checkout that git would take an operand for, or "".
func (s *Survey) worktreeNamed(run *action.Action, operand string) string {
	place := &s.call.Place
	var named []string
	for _, root := range s.call.Roots.Project {
		if real := place.Disk.Resolve(root); strings.HasSuffix(root, "/"+place.Fold(operand)) && !slices.Contains(named, real) {
			named = append(named, real)
		}
	}
	if len(named) == 1 {
		return named[0]
	}
	dir := s.call.Resolve(&run.Site, pattern.Literal(operand))
	if repository := s.checkout(string(dir)); repository != nil && repository.Top == string(dir) {
		return string(dir)
	}
	return ""
}
