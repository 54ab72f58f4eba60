package loss

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"rulec/internal/support/collect"
	"rulec/runtime/action"
	"rulec/runtime/disk"
	"rulec/runtime/internal/git"
	"rulec/runtime/pattern"
)

// checkout returns the one that holds a folder, or nil.
func (s *Survey) checkout(dir string) *git.Repository {
	if repository, seen := s.checkouts[dir]; seen {
		return repository
	}
	top, gitDir := new(disk.Disk).Checkout(dir)
	repository, seen := s.checkouts[top]
	if !seen && top != "" && gitDir != "" {
		opened, err := git.Open(top, gitDir, string(s.call.Home()))
		if err == nil {
			repository = opened
		}
	}
	collect.Put(&s.checkouts, top, repository)
	collect.Put(&s.checkouts, dir, repository)
	return repository
}

// isRebuilt reports whether a path needs no copy: the policy calls it build output, and git ignores all of it.
func (s *Survey) isRebuilt(clean string, folder bool) bool {
	if s.matches(s.settings.rebuilt, s.call.Place.Spelling(clean), false) != pattern.Yes {
		return false
	}
	repository := s.checkout(path.Dir(clean))
	if repository == nil {
		return folder && isInstalled(clean)
	}
	name := strings.TrimPrefix(clean, repository.Top+"/")
	return repository.Ignored(name, folder) && !repository.MayTrack(name, folder)
}

// isInstalled stands in for git where there is no repository: a tool has marked the folder as wholly its own.
func isInstalled(dir string) bool {
	marks := []string{"CACHEDIR.TAG", "pyvenv.cfg", ".package-lock.json", ".modules.yaml", ".yarn-integrity", ".yarn-state.yml"}
	return slices.ContainsFunc(marks, func(mark string) bool {
		_, err := os.Lstat(disk.Native(dir + "/" + mark))
		return err == nil
	})
}

// addUnsaved adds the selected files of a checkout that its last commit lacks, and returns the repositories inside it.
func (s *Survey) addUnsaved(at *stake, repository *git.Repository, selection git.Selection, foreseen bool) (others []string) {
	selection.Leaves = func(name string, folder bool) bool { return s.isRebuilt(repository.Top+"/"+name, folder) }
	names, others, err := repository.Unsaved(selection)
	if err != nil {
		at.unseen = err.Error()
	}
	top := s.spelt(repository.Top)
	for _, name := range names {
		file := filepath.Join(top, filepath.FromSlash(name))
		if info, err := os.Lstat(file); err == nil && !info.IsDir() {
			at.add(file, info, foreseen)
		}
	}
	return others
}

func (s *Survey) pathspec(repository *git.Repository, dir string, operands ...string) (paths git.Pathspec) {
	for _, operand := range operands {
		paths.Add(repository.Top, dir, operand, s.call.Place.Folds())
	}
	return paths
}

// unforeseenBelow returns the files below a folder that are modified or untracked, and if asked the ignored ones.
func (s *Survey) unforeseenBelow(dir string, ignored bool) *stake {
	at := &stake{partial: true}
	for dirs := []string{dir}; len(dirs) > 0; dirs = dirs[1:] {
		repository := s.checkout(dirs[0])
		if repository == nil {
			s.addOwnFiles(at, dirs[0])
			continue
		}
		paths := s.pathspec(repository, dirs[0], ":(literal).")
		selection := git.Selection{Paths: paths, Modified: true, Untracked: true, Ignored: ignored}
		for _, other := range s.addUnsaved(at, repository, selection, false) {
			if inner := repository.Top + "/" + other; s.checkout(inner) != repository && !s.isWorktree(inner) {
				dirs = append(dirs, inner)
			}
		}
	}
	// These are copied again whenever they have changed, so a few large ones must not slow every test run.
	at.files = slices.DeleteFunc(at.files, func(file File) bool { return file.Info.Size() > s.settings.MaxCall/10 })
	slices.SortStableFunc(at.files, func(a, b File) int { return b.Info.ModTime().Compare(a.Info.ModTime()) })
	at.files = at.files[:min(len(at.files), maxUnforeseen)]
	return at
}

// unknown is the stake of an action whose files cannot be worked out. The project's unsaved ones are kept in case.
func (s *Survey) unknown(a *action.Action, why string) *stake {
	for _, dir := range s.call.Place.CheckoutsOf([]*action.Action{a}) {
		s.keepInCase(string(s.call.Resolve(new(action.Site), pattern.Literal(dir))))
	}
	return &stake{certain: a.Standing == action.Plain, unseen: why}
}

// keepInCase notes a folder of the project in which the call may replace any file, ignored or not.
func (s *Survey) keepInCase(dir string) {
	if s.inProject(s.call.Place.Spelling(dir)) && !slices.Contains(s.inCase, dir) {
		s.inCase = append(s.inCase, dir)
	}
}

func (s *Survey) isWorktree(dir string) bool {
	return slices.Contains(s.call.Roots.Project, string(s.call.Place.Spelling(dir)))
}

// addOwnFiles stands in for git where there is no repository: it leaves out the folders of dependencies.
func (s *Survey) addOwnFiles(at *stake, dir string) {
	root := s.spelt(dir)
	_ = filepath.WalkDir(root, func(file string, entry fs.DirEntry, err error) error {
		switch {
		case len(at.files) > 4*maxUnforeseen:
			return fs.SkipAll
		case err != nil:
		case entry.IsDir() && file != root && s.call.Skims(entry.Name()):
			return fs.SkipDir
		case !entry.IsDir():
			if info, err := entry.Info(); err == nil {
				at.add(file, info, false)
			}
		}
		return nil
	})
}

// leaveToGit drops the files of a stake that are tracked, and are as the last commit has them.
func (s *Survey) leaveToGit(at *stake) {
	if len(at.files) == 0 {
		return
	}
	repository := s.checkout(path.Dir(string(s.call.Place.Clean("", pattern.Literal(at.files[0].Path)))))
	if repository == nil {
		return
	}
	unsaved, _, err := repository.Unsaved(git.Selection{Modified: true})
	if err != nil {
		return
	}
	top := s.spelt(repository.Top) + string(filepath.Separator)
	before := len(at.files)
	at.files = slices.DeleteFunc(at.files, func(file File) bool {
		name, inside := strings.CutPrefix(file.Path, top)
		name = filepath.ToSlash(name)
		_, differs := slices.BinarySearch(unsaved, name)
		tracked, err := repository.Tracked(name)
		return inside && tracked && !differs && err == nil
	})
	at.partial = at.partial || len(at.files) < before
}
