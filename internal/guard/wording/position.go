package wording

import (
	"slices"
	"strings"
)

// Most of what a programmer asks for is code, and code deletes, deploys and replies too. So a topic is requested only
// where its place in the clause makes it the agent's own act: not in "add a button that lets admins purge".

var (
	// embedding words start a clause within the request, which says what something else does.
	embedding = []string{"which", "who", "whose", "where", "when", "whenever", "while", "because", "why", "how", "about", "so that", "before the", "lets", "allows", "able to"}
	// prepositions end the object of a verb.
	prepositions = []string{"to", "for", "in", "into", "on", "of", "with", "from", "at", "by", "as", "under", "during", "after", "before"}
	// making words ask for a piece of code or text.
	making = []string{"add", "write", "implement", "create", "build", "design", "draft", "support", "handle", "show", "display"}
	// rewording words ask to change how a thing is named or shown, and to leave what it does alone.
	rewording = []string{"mention", "translate", "suggest", "style", "reword", "refactor", "mock", "support"}
	// causing words start a clause on what others are to do: "make the app clear out old rows".
	causing = []string{"let", "allow", "make the", "have the", "teach", "help users"}
	// artifacts make a name of the topic before them: "the delete button".
	artifacts = []string{"button", "buttons", "box", "dialog", "modal", "icon", "emoji", "banner", "animation", "page", "form", "helper", "handler", "parser", "endpoint",
		"badge", "query", "path", "feature", "support", "logic", "docs", "documentation", "guide", "按钮", "按鈕", "功能", "函数", "函數"}
	// writings are texts, in which a topic is only a word.
	writings = []string{"readme", "docs", "documentation", "changelog", "blog post", "test", "tests", "typo", "docstring"}
	// scraps are parts of a source file, which no guarded call is needed to remove.
	scraps = []string{"import", "imports", "todo", "todos", "typo", "whitespace", "dead code", "blank lines", "semicolon", "semicolons", "warning", "warnings", "duplication"}
	// auxiliaries stand between a subject and its verb, or before both in a question.
	auxiliaries = []string{"can", "could", "will", "would", "should", "must", "may", "might", "do", "does", "did", "has", "have", "are", "wants to", "want to", "need to", "needs to"}
	// parties are those to whom a request can be made.
	parties = []string{"you", "u", "we", "i", "claude", "please", "just", "now", "also", "then", "and", "so", "but"}
	// others are subjects that make a report of what follows them.
	others = []string{"we", "they", "he", "she", "users", "admins", "people", "someone", "anyone"}
)

// mention is the rest of a clause around a topic.
type mention struct {
	before, after string
	participle    bool
}

// mentionsOf returns each place at which a text holds a topic, in any form that a request can give it.
func mentionsOf(text, topic string) []mention {
	found := exactMentions(text, topic)
	if found != nil || topic == "" || !spaced([]rune(topic)[0]) || !strings.Contains(text, topic[:min(len(topic), 2)]) {
		return found
	}
	return looseMentions(text, topic)
}

// maxMentions bounds the work on a text that repeats a topic without end.
const maxMentions = 20

func exactMentions(text, topic string) (found []mention) {
	for from := 0; topic != "" && len(found) < maxMentions; from++ {
		i := strings.Index(text[from:], stem(topic))
		if i < 0 {
			break
		}
		from += i
		if rest, ok := cutTopic(text[from:], topic); ok && !splitsWord(text, from) {
			found = append(found, mention{before: text[:from], after: rest})
		}
	}
	return found
}

// looseMentions finds a topic with other articles, as a participle, or with an object before its particle.
func looseMentions(text, topic string) (found []mention) {
	const longestPhrase = 10
	wanted, words := bareWords(topic), wordsOf(text)
	// Without its article, "the action" would be a topic of one common word.
	if len(wanted) == 0 || len(wanted) == 1 && wanted[0] != topic {
		return nil
	}
	wished := containsAny(text, wishing)
	for i, word := range words {
		participle := wished && isParticiple(word, wanted[0])
		if !participle && !isFormOf(word, wanted[0]) {
			continue
		}
		after := strings.Join(words[i+1:min(len(words), i+longestPhrase)], " ")
		if len(found) < maxMentions && goesOn(bareWords(after), wanted[1:]) {
			found = append(found, mention{strings.Join(words[max(0, i-maxScope/4):i], " "), after, participle})
		}
	}
	return found
}

// isRequest reports whether the topic stands where the agent is told to act on it.
func (m mention) isRequest() bool {
	lead := m.lead()
	if m.participle {
		return isWish(lead)
	}
	return !m.isQuoted() && !m.isName(lead) && !isEmbedded(lead) && !hasOtherSubject(lead) && !m.isPurpose(lead) && !m.isInWriting(lead)
}

// lead returns the words between the start of the topic's own step and the topic.
func (m mention) lead() string {
	lead := skipAll(m.before[max(0, len(m.before)-maxScope):], polite)
	for {
		step := upTo(lead, steps, 0)
		// "Let admins archive and purge" is one step, and so is "a way to archive and purge".
		words := strings.Fields(step)
		shared := startsWithAny(step, making) && len(words) > 2 && slices.Contains([]string{"to", "that"}, words[len(words)-2])
		if step == lead || shared || startsWithAny(step, causing) && !startsWithAny(step, []string{"make"}) || containsAny(step, []string{"lets", "allows"}) {
			return strings.TrimSpace(lead)
		}
		rest, _ := cutAny(lead[len(step):], steps)
		lead = skipAll(rest, polite)
	}
}

// isWish tells "I want the branch deleted" from "I want to know who deleted it" and "I need the deleted rows".
func isWish(lead string) bool {
	if endsWithAny(lead, []string{"be"}) {
		return endsWithAny(lead, wishing) && !isEmbedded(lead)
	}
	object, wished := cutAny(lead, wishing)
	return wished && !isEmbedded(object) && !containsAny(object, verdicts) && !containsAny(object, []string{"to know", "to see"}) &&
		!endsWithAny(object, prepositions) && !endsWithAny(object, []string{"the", "a", "an", "of all"}) && strings.TrimSpace(object) != ""
}

// isQuoted reports whether the topic is part of a text that the sentence only shows: `change the label to "Erase all"`.
func (m mention) isQuoted() bool {
	for _, mark := range [...]string{`"`, "'"} {
		opens := strings.LastIndex(m.before, " "+mark)
		if opens < 0 {
			continue
		}
		outside, inside := m.before[:opens], m.before[opens+len(" "+mark):]
		rest, _, closed := strings.Cut(m.after, mark)
		if closed && !strings.Contains(inside, mark) && !containsAny(outside, ordering) && !containsAny(outside, []string{"use", "with", "do"}) {
			// One word in quotes may be a file or a branch.
			return strings.Contains(inside+rest, " ") || containsAny(m.after, artifacts)
		}
	}
	return false
}

// isName reports whether the topic only names a piece of the program, or has such a piece as its object.
func (m mention) isName(lead string) bool {
	if lead == "" {
		object := strings.Fields(skipAll(m.after, articles))
		return containsAny(strings.Join(object[:min(len(object), 2)], " "), scraps) || startsWithAny(m.after, []string{"support"})
	}
	return startsWithAny(lead, rewording) || startsWithAny(m.after, artifacts) && !startsWithAny(lead, ordering) ||
		containsAny(m.after, []string{"的函数", "的函數", "的功能", "的按钮", "的按鈕"})
}

func isEmbedded(lead string) bool {
	words := strings.Fields(lead)
	// In "use that key" and "put it in that file", the word only points.
	for i := 2; i < len(words); i++ {
		if words[i] == "that" && !slices.Contains(prepositions, words[i-1]) && words[i-1] != "sure" {
			return true
		}
	}
	// "When the tests pass deploy it" starts with its condition.
	condition, _ := cutAny(lead, []string{"when", "while"})
	return containsAny(condition, embedding) || startsWithAny(lead, causing) && !startsWithAny(lead, []string{"let me", "let us"}) && !isOnlyVerb(lead) ||
		strings.Contains(lead, "让") && !strings.Contains(lead, "让你") || strings.Contains(lead, "讓") && !strings.Contains(lead, "讓你")
}

// isOnlyVerb reports whether the topic is the object of the lead's verb: "make the release", "allow the domain".
func isOnlyVerb(lead string) bool {
	rest, _ := cutAny(lead, causing)
	return skipAll(rest, articles) == ""
}

// hasOtherSubject reports whether someone else is said to do the topic: "we go live on Monday", "the bot can reply".
func hasOtherSubject(lead string) bool {
	if endsWithAny(lead, others) {
		return !endsWithAny(lead, []string{"can we", "could we", "shall we", "should we"})
	}
	for _, verb := range auxiliaries {
		if endsWithAny(lead, []string{verb}) {
			subject := strings.TrimSuffix(lead, verb)
			return strings.TrimSpace(subject) != "" && !endsWithAny(subject, parties)
		}
	}
	return false
}

// isPurpose reports whether the topic is what some new code is to do: "write a module to provision a bucket".
func (m mention) isPurpose(lead string) bool {
	// "Use a script to deploy it" only names the means.
	makes := containsAny(lead, []string{"a", "an"}) && !startsWithAny(lead, ordering) && !startsWithAny(lead, []string{"use", "push", "find", "take", "it's", "it is"})
	// In "add a key to .env" and "add a job to CI", nothing follows the name of the place.
	object := strings.TrimLeft(m.after, " ")
	hasObject := object != m.after && object != "" && !startsWithAny(object, prepositions) && !startsWithAny(object, []string{"and", "so", "that", "please", "saying"})
	return makes && hasObject && endsWithAny(lead, []string{"to"}) && (startsWithAny(object, articles) || isPlural(strings.Fields(object)[0]) || len(strings.Fields(object)) > 1)
}

// isInWriting reports whether the request is for a text on the topic: "add docs for the hook", "add a note to the README".
func (m mention) isInWriting(lead string) bool {
	if object := upTo(lead, []string{"for"}, 0); object != lead && startsWithAny(lead, making) && endsWithAny(object, writings) {
		return true
	}
	place, found := cutAny(strings.TrimSpace(m.after), []string{"in the", "to the", "above the", "above this"})
	isNote := lead == "" && strings.HasPrefix(strings.TrimSpace(m.after), "above")
	return found && (isNote || startsWithAny(place, []string{"readme", "docs", "documentation", "changelog"}))
}

// isQuestion reports whether a clause puts its verb first to ask about someone else: "can admins erase comments?"
func isQuestion(clause, sentence string) bool {
	subject, inverted := cutAny(skipAll(clause, []string{"and", "but", "so", "hmm", "btw"}), auxiliaries)
	return inverted && strings.HasSuffix(sentence, "?") && !startsWithAny(skipAll(clause, connectives), polite) &&
		!startsWithAny(subject, []string{"you", "u", "a"}) && !startsWithAny(clause, []string{"could we", "can i get", "can i have"})
}

func isPlural(word string) bool {
	word = strings.TrimRight(word, `.!?:"')`)
	return len(word) > len("aws") && strings.HasSuffix(word, "s") && !strings.HasSuffix(word, "'s") && !strings.HasSuffix(word, "ss") && !strings.HasSuffix(word, "us") && word != "this"
}

// Count is how many things a request is about.
type Count int

const (
	One     Count = iota
	Several       // "reply to the comments"
	Both          // "delete both branches"
	Each          // "delete each of them"
)

// CountOf returns how many things a sentence names as the object of a topic.
func CountOf(sentence, topic string) (count Count) {
	const longestObject = 5
	for _, step := range stepsOf(sentence) {
		for _, m := range mentionsOf(step, topic) {
			if !m.isRequest() {
				continue
			}
			words := strings.Fields(upTo(m.after, []string{"that", "which", "saying", "with", "about", "so", "because", "when", "after", "before", "if"}, 0))
			words = words[:min(len(words), longestObject)]
			object := strings.Join(words, " ")
			// In "wipe the cache on each deploy", the word counts something else.
			counted := skipAll(object, []string{"to", "on", "them", "of"})
			switch {
			case startsWithAny(counted, []string{"each"}) && !startsWithAny(counted, []string{"each time", "each day", "each week", "each night", "each morning"}),
				containsAny(object, []string{"one by one"}), endsWithAny(m.before, []string{"逐个", "逐個", "逐条", "逐條"}):
				return Each
			case startsWithAny(counted, []string{"both"}):
				count = Both
			case slices.ContainsFunc(words, isPlural), containsAny(object, []string{"them", "all", "every"}), containsAny(step, []string{"所有", "这些", "這些", "每"}):
				count = max(count, Several)
			}
		}
	}
	return count
}
