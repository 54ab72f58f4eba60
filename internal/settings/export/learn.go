package export

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"rulec/internal/settings/native"
)

// maxLearned is the length past which a command was hardly typed alike twice, and is no entry that a person would review.
const maxLearned = 100

// learn chooses entries by the calls of the history that they admit, best first. Those that the file has from an earlier history stay.
func (p *Plan) learn() (chosen [][]Item) {
	left, seen := roomForHistory, map[string]bool{}
	for _, command := range slices.Concat(p.learnedEarlier(), p.ranked()) {
		if left.entries == 0 {
			break
		}
		if items := p.entriesFor(command); len(items) > 0 && !seen[items[0].Text] && p.worthGuards(items) && left.take(items) {
			chosen, seen[items[0].Text] = append(chosen, items), true
		}
	}
	return chosen
}

// worthGuards is addAllows's test as far as it can be made before the project's tools are known.
func (p *Plan) worthGuards(items []Item) bool {
	return len(items) == 1 || !p.autoAllows() && !p.runsUnlisted(items[0].Entry)
}

func (p *Plan) learnedEarlier() (commands []string) {
	if s := p.options.settings; s != nil && (p.options.History == nil || !p.options.History.Replaces) {
		for _, e := range s.Permissions[native.Allow] {
			if e.Tool == native.Bash && s.wrote(learnedKey, e.Text) {
				commands = append(commands, strings.ReplaceAll(string(e.Glob), star, "*"))
			}
		}
	}
	return commands
}

// ranked returns the commands of the history that are worth an entry.
func (p *Plan) ranked() []string {
	h := p.options.History
	if h == nil {
		return nil
	}
	uses := map[string]int{}
	for call, times := range h.calls {
		for command := range strings.SplitSeq(call, "\n") {
			uses[command] += times
		}
	}
	maps.DeleteFunc(uses, func(command string, times int) bool { return times < h.MinCount || !p.worthEntry(command, times) })
	// A call is admitted only if all of its commands are.
	admits := map[string]int{}
	for call, times := range h.calls {
		commands := strings.Split(call, "\n")
		if !slices.ContainsFunc(commands, func(command string) bool { return uses[command] == 0 }) {
			for _, command := range commands {
				admits[command] += times
			}
		}
	}
	return slices.SortedFunc(maps.Keys(uses), func(a, b string) int {
		return cmp.Or(admits[b]-admits[a], uses[b]-uses[a], len(a)-len(b), cmp.Compare(a, b))
	})
}

// worthEntry leaves out what one person did once: a command on a path of their machine, or a single use that names a file or branch.
func (p *Plan) worthEntry(proposed string, times int) bool {
	command := withUnknowns(proposed)
	if len(proposed) > maxLearned || proposed == "" || strings.Contains(proposed, " /") || proposed[0] == '/' ||
		strings.HasSuffix(proposed, anyName) {
		return false
	}
	rule := p.allowedBy(command)
	return rule != nil && (times > 1 || !standard(rule) || !namesFile(proposed))
}

// namesFile tells such a command by a word with a number, a dot or a slash in it that is no flag and no whole folder tree.
func namesFile(command string) bool {
	return slices.ContainsFunc(strings.Fields(command), func(word string) bool {
		return word[0] != '-' && word != "." && !strings.HasSuffix(word, "/...") && strings.ContainsAny(word, `./"'0123456789`)
	})
}
