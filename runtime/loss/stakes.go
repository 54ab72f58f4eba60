package loss

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"rulec/runtime/action"
	"rulec/runtime/bytecode"
	"rulec/runtime/disk"
	"rulec/runtime/pattern"
)

// stakeOf returns what an action destroys, or nil if it is none that does.
func (s *Survey) stakeOf(a *action.Action) *stake {
	switch {
	case !a.MayDestroy() || a.Standing == action.Guessed:
		return nil
	case a.Kind == action.Run && a.Command.Discards == action.Overwrites:
		return nil // see AddOverwritten
	case a.Kind == action.Run && a.Command.Discards == action.ChecksOut:
		return s.ignoredInTheWay(a)
	case a.Kind == action.Run:
		return s.discarded(a)
	case pattern.Floats(a.Subject):
		return s.unknown(a, "its path is not known")
	case s.matches(s.settings.kept, a.Subject, a.Recursive) == pattern.No:
		return nil
	}
	// An option that is not described may change where a command writes, as `cp -T` does.
	if a.Command != nil && !a.Command.Understood() && a.Recursive && a.Standing == action.Plain && a.Cwd.Known() {
		s.keepInCase(string(a.Cwd))
	}
	// A moved file is not gone, unless the call goes on to delete or overwrite something.
	// What `cp a folder` writes inside the folder is only incidental, but it is gone all the same.
	at := &stake{certain: a.Standing <= action.Incidental && s.inProject(a.Subject) && (!s.moves(a) || s.destroysAfter(a))}
	paths := []string{string(a.Subject)}
	if !a.Subject.Known() {
		listing := s.call.Glob(a.Subject)
		paths = listing.Matches
		at.partial = listing.Coverage == action.Skimmed
		if listing.Coverage == action.CutShort {
			at.unseen = "it names more files than can be looked at"
		}
	}
	for _, name := range paths {
		if subject := s.call.Place.Spelling(name); s.matches(s.settings.kept, subject, false) == pattern.Yes {
			s.addPath(at, a, string(subject))
			if suffix := s.backupSuffix(a); suffix != "" {
				s.addPath(at, a, string(subject)+suffix)
			}
		} else {
			at.partial = true
		}
	}
	return at
}

func (s *Survey) matches(set bytecode.Set, subject pattern.Value, recursive bool) pattern.Truth {
	if set == s.settings.kept && !set.Exists() {
		return pattern.Certain(s.inProject(subject))
	}
	return set.MatchPath(new(bytecode.Sketch), s.call, bytecode.PathQuery{Path: subject, Recursive: recursive})
}

func (s *Survey) inProject(subject pattern.Value) bool {
	return pattern.Inside(subject, s.call.Roots.Project...)
}

// backupSuffix returns the `.bak` of `sed -i.bak` and the like, which replace an earlier backup.
func (s *Survey) backupSuffix(a *action.Action) string {
	if a.Kind != action.Write || a.Command == nil {
		return ""
	}
	for _, option := range a.Command.Options {
		if option.Value.Known() && !option.Value.Has("/") && slices.Contains(strings.Fields(option.Spellings), "-i") && s.readsToo(a) {
			return string(option.Value)
		}
	}
	return ""
}

// namesFolder reports whether a command is told which folder to write in.
func (s *Survey) namesFolder(command *action.Command) bool {
	return slices.ContainsFunc(s.call.Actions, func(a *action.Action) bool {
		if a.Kind != action.Write || a.Command != command || a.Standing != action.Plain {
			return false
		}
		info, err := os.Stat(disk.Native(string(a.Subject)))
		return err == nil && info.IsDir() || !s.inProject(a.Subject)
	})
}

// moves reports whether a delete is the half of a move.
func (s *Survey) moves(a *action.Action) bool { return a.Kind == action.Delete && s.readsToo(a) }

// isMoveTarget reports whether a write is the other half.
func (s *Survey) isMoveTarget(a *action.Action) bool {
	return a.Kind == action.Write && slices.ContainsFunc(s.call.Actions, func(other *action.Action) bool {
		return other.Command == a.Command && s.moves(other)
	})
}

// readsToo reports whether an action's command reads the same path.
func (s *Survey) readsToo(a *action.Action) bool {
	return a.Command != nil && slices.ContainsFunc(s.call.Actions, func(other *action.Action) bool {
		return other.Kind == action.Read && other.Command == a.Command && other.Subject == a.Subject
	})
}

// destroysAfter reports whether a later command deletes or overwrites where a move has put its files.
func (s *Survey) destroysAfter(move *action.Action) bool {
	return slices.ContainsFunc(s.call.Actions[move.Index:], func(later *action.Action) bool {
		destroys := later.Kind == action.Write && !later.Appends || later.Kind == action.Delete && !s.moves(later)
		return destroys && later.Command != move.Command && slices.ContainsFunc(s.call.Writers(later.Subject), func(write *action.Action) bool {
			return write.Command == move.Command
		})
	})
}

func (s *Survey) addPath(at *stake, a *action.Action, clean string) {
	// The last name may be a link, which is then what is deleted or replaced.
	dir, name := path.Split(clean)
	clean = path.Join(s.call.Place.Disk.Resolve(dir), name)
	native := s.spelt(clean)
	info, err := os.Lstat(native)
	switch {
	case disk.IsAbsent(err):
		if s.isMoveTarget(a) {
			s.MovedTo = append(s.MovedTo, native)
		}
	case err != nil:
		at.unseen = err.Error()
	case s.isRebuilt(clean, info.IsDir()):
	case !info.IsDir(), a.Kind == action.Delete && !a.Recursive && !s.moves(a):
		at.add(native, info, true)
	case a.Kind == action.Delete && (at.certain || !s.moves(a) && s.inProject(a.Subject)):
		s.addTree(at, clean, native, maxListed)
	case s.isMoveTarget(a) && s.writesBelow(a):
		// Files are moved into the folder, and each has an action of its own.
	case a.Kind == action.Delete, a.Recursive, a.Command != nil && a.Command.Discards&action.Overwrites != 0:
		s.addUnsure(at, a, clean, native)
	}
}

// writesBelow reports whether the command of a write also writes a path inside it.
func (s *Survey) writesBelow(a *action.Action) bool {
	return a.Command.Understood() && slices.ContainsFunc(s.call.Actions, func(other *action.Action) bool {
		rest, inside := pattern.Within(other.Subject, string(a.Subject))
		return other.Kind == action.Write && other.Command == a.Command && inside && rest != ""
	})
}

// addUnsure adds a folder that is only moved, or in which it is not known what is written. A large one is left to git.
func (s *Survey) addUnsure(at *stake, a *action.Action, clean, native string) {
	if a.Kind == action.Write && a.Command != nil && !s.writesBelow(a) {
		s.addCopiedOver(at, a, clean)
	}
	below := &stake{}
	s.addTree(below, clean, native, fewFiles)
	if below.unseen != "" {
		// A formatter passes over ignored files, and a move takes them along. A copy or an archive replaces them.
		below = s.unforeseenBelow(clean, !s.readsToo(a))
	}
	for _, file := range below.files {
		file.Foreseen = file.Foreseen && a.Kind == action.Delete
		at.files = append(at.files, file)
	}
	at.partial = at.partial || below.partial
}

// addCopiedOver adds the files in a folder that have the name of one in a folder which the command copies.
func (s *Survey) addCopiedOver(at *stake, write *action.Action, target string) {
	for _, read := range s.call.Actions {
		if read.Kind != action.Read || read.Command != write.Command || !read.Recursive || !read.Local() ||
			!read.Subject.Known() || read.Subject == write.Subject {
			continue
		}
		source := disk.Native(string(read.Subject))
		_ = filepath.WalkDir(source, func(file string, entry fs.DirEntry, err error) error {
			if err != nil {
				return nil //nolint:nilerr // the command cannot copy it either
			}
			replaced := target + filepath.ToSlash(file[len(source):])
			info, absent := os.Lstat(disk.Native(replaced))
			switch {
			case absent != nil || s.isRebuilt(replaced, info.IsDir()):
			case info.IsDir():
				return nil
			default:
				at.add(s.spelt(replaced), info, true)
			}
			if entry.IsDir() {
				return fs.SkipDir
			}
			return nil
		})
	}
}

func (at *stake) add(native string, info fs.FileInfo, foreseen bool) {
	if info.Mode().IsRegular() || info.IsDir() || info.Mode()&fs.ModeSymlink != 0 {
		at.files = append(at.files, File{native, info, foreseen})
	}
}

// addTree adds a folder and all that is in it, if that is no more than so many entries.
func (s *Survey) addTree(at *stake, clean, native string, most int) {
	listed := 0
	_ = filepath.WalkDir(native, func(file string, entry fs.DirEntry, err error) error {
		var info fs.FileInfo
		if err == nil {
			info, err = entry.Info()
		}
		listed++
		switch {
		case listed > most:
			at.unseen = fmt.Sprintf("it holds more than %d files", most)
			return fs.SkipAll
		case err != nil:
			at.unseen = err.Error()
		case !s.isRebuilt(clean+filepath.ToSlash(file[len(native):]), info.IsDir()):
			at.add(file, info, true)
		case info.IsDir():
			return fs.SkipDir
		}
		return nil
	})
}

// spelt returns a clean path as the disk has it. Where case is ignored, rules know only its lower case.
func (s *Survey) spelt(clean string) string {
	place := &s.call.Place
	dir, name := path.Split(clean)
	if !place.Folds() || dir == "/" {
		return disk.Native(clean)
	}
	parent := s.spelt(strings.TrimSuffix(dir, "/"))
	entries, _ := os.ReadDir(parent) // then the name stays as it is
	for _, entry := range entries {
		if place.Fold(entry.Name()) == place.Fold(name) {
			name = entry.Name()
			break
		}
	}
	return filepath.Join(parent, name)
}
