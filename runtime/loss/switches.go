package loss

import (
	"slices"

	"rulec/runtime/action"
	"rulec/runtime/internal/git"
)

// maxGuessed is the size up to which ignored files are kept when the coming commit is not known. What somebody
// commits in spite of an ignore file is a settings file or a small database.
const maxGuessed = 1 << 20

// ignoredInTheWay returns the ignored files that a merge or a change of branch may replace with a commit's.
func (s *Survey) ignoredInTheWay(run *action.Action) *stake {
	command := run.Command
	fetches := command.Fetches
	if !run.Cwd.Known() || !s.inProject(run.Cwd) || len(command.Operands()) == 0 && len(command.Options) > 0 && !fetches {
		return nil // with only options, it makes a branch where it is, or goes on with what it began
	}
	repository := s.checkout(string(run.Cwd))
	if repository == nil {
		return nil
	}
	at := &stake{partial: true}
	// An earlier command may move the revision.
	foreseen := !fetches && len(command.Operands()) > 0 && !slices.ContainsFunc(s.earlierRuns(run), func(earlier *action.Command) bool {
		return earlier.Discards != 0 || earlier.Fetches
	})
	for _, revision := range command.Operands() {
		names, readable := repository.Differing(string(revision), git.Pathspec{})
		foreseen = foreseen && readable
		for _, name := range names {
			if !repository.MayTrack(name, false) {
				s.addInTheWay(at, repository.Top, name)
			}
		}
	}
	if !foreseen {
		maybe := &stake{}
		s.addUnsaved(maybe, repository, git.Selection{Ignored: true}, false)
		small := slices.DeleteFunc(maybe.files, func(file File) bool { return file.Info.Size() > maxGuessed })
		slices.SortStableFunc(small, func(a, b File) int { return len(a.Path) - len(b.Path) })
		at.files = append(at.files, small[:min(len(small), fewFiles)]...)
	}
	return at
}
