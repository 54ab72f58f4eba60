package wording

import (
	"slices"
	"strings"
)

// How a request names its topic, and how it differs from talk about the topic.

var (
	// articles may stand in for each other, or be left out: "push this image" names "push the image".
	articles = []string{"the", "a", "an", "this", "that", "these", "those", "my", "our", "your", "all", "its"}
	// particles may come after their verb's object: "tear it down".
	particles = []string{"up", "down", "back", "away", "out", "off"}
	// wishing words make a request of a past participle: "it should be deleted", "get it merged".
	wishing = []string{"should be", "must be", "can be", "needs to be", "need to be", "has to be", "have to be", "get", "i want", "i need", "i'd like"}

	// describing words start a statement: "the deploy is slow".
	describing = []string{"the", "this", "that", "these", "those", "it", "it's", "there", "there's", "our", "my", "your", "they", "he", "she", "someone",
		"somebody", "yesterday", "last", "his", "her", "their", "i saw", "i see", "i noticed", "i wonder", "i wondered", "i hate", "i tried", "i think", "looks like", "seems", "thanks for"}
	// specifying words start a sentence on what the program is to do.
	specifying = []string{"when a", "when an", "when users", "when the user", "when someone", "whenever", "if a user", "if the user", "if users", "as a user"}
	// quoting words make a subject of talk of what follows them: "add a note on how to deploy".
	quoting = []string{"saying", "whether", "how to", "how we", "remind me", "explaining", "describing", "提醒我"}
	// verdicts follow a topic that is only spoken of: "deploy failed".
	verdicts = []string{"is", "are", "was", "were", "failed", "fails", "broke", "keeps", "took", "takes", "looks", "seems", "went", "works", "worked", "happened",
		"失败", "失敗", "很慢", "太慢", "出错", "出錯"}
	// wanting words make a request of a statement: "the branch should go".
	wanting = []string{"should", "must", "need", "needs", "can", "could", "may", "has to", "have to", "want", "please", "ready", "ok", "okay", "fine", "safe", "time to",
		"approved", "allowed", "go ahead", "good to", "so", "and", "then", "let's", "yours", "task is", "job is", "goal is", "step is", "plan is"}
	// mending words ask for a change to what another clause describes: "the workflow is broken, fix it".
	mending = []string{"fix", "update", "repair", "correct", "change", "sort", "do it", "do that", "run it", "redo", "retry", "try again", "修"}
	// looking words ask for no change.
	looking = []string{"look", "take a look", "have a look", "check", "read", "show", "list", "find", "tell", "summarize", "summarise", "inspect", "investigate",
		"search", "grep", "count", "compare", "see", "document", "think", "consider", "看", "查看", "检查", "檢查"}
	// polite words may come before a request's verb.
	polite = []string{"please", "pls", "now", "ok", "okay", "yes", "yeah", "great", "good", "so", "also", "just", "first", "finally", "can you", "could you",
		"would you", "will you", "can we", "let's", "lets", "go ahead", "you can", "you may", "you should", "feel free to", "i want you to", "i'd like you to",
		"time to", "make sure to", "remember to", "/", "请", "請", "帮我", "幫我", "现在", "現在", "可以", "先", "直接"}
	// steps part the things that one sentence asks for.
	steps = []string{"and", "then", "&", "+", "然后", "然後", "并", "並", "再"}
	// inverting words turn the answer to a question into what is not wanted.
	inverting = []string{"skip", "leave out", "exclude", "omit", "keep", "spare", "worst", "wrong", "跳过", "跳過", "保留"}
)

// Names reports whether a text holds a topic in any form that a request can give it.
func Names(text, topic string) bool { return len(mentionsOf(text, topic)) > 0 }

// wordsOf returns the words of a text, with hyphens taken for blanks.
func wordsOf(text string) []string {
	words := strings.Fields(strings.ReplaceAll(strings.ReplaceAll(text, " -", " \x00"), "-", " "))
	for i, word := range words {
		words[i] = strings.TrimRight(word, `.!?:"')`)
	}
	return words
}

// bareWords leaves out the articles.
func bareWords(text string) []string {
	return slices.DeleteFunc(wordsOf(text), func(word string) bool { return slices.Contains(articles, word) })
}

func isFormOf(word, base string) bool {
	rest, found := cutTopic(word, base)
	return found && rest == "" || strings.HasSuffix(base, "y") && word == base[:len(base)-1]+"ies"
}

func isParticiple(word, base string) bool {
	return slices.Contains([]string{stem(base) + "ed", base + base[len(base)-1:] + "ed", strings.TrimSuffix(base, "y") + "ied"}, word)
}

// goesOn reports whether the rest of a topic follows its first word.
func goesOn(words, wanted []string) bool {
	const longestObject = 3
	if len(wanted) == 1 && slices.Contains(particles, wanted[0]) {
		return slices.Contains(words[:min(len(words), longestObject+1)], wanted[0])
	}
	return len(words) >= len(wanted) && slices.EqualFunc(words[:len(wanted)], wanted, isFormOf)
}

// onlyTalks reports whether a clause of a sentence asks about a topic or describes it.
func onlyTalks(clause, topic, sentence string) bool {
	start := skipAll(clause, polite, []string{"and", "but", "hmm", "btw"})
	if startsWithAny(clause, asking) || startsWithAny(start, asking) || startsWithAny(start, telling) || isQuestion(clause, sentence) {
		return true
	}
	rest, leads := cutTopic(start, topic)
	describes := startsWithAny(start, describing) && !leads || leads && startsWithAny(rest, verdicts)
	// A bare noun, such as "the pre-commit hook", is an item of a list or an answer.
	return describes && (containsAny(clause, verdicts) || len(strings.Fields(start)) > 4) && !containsAny(clause, wanting) && !containsAny(sentence, mending)
}

// OnlyLooksAt reports whether a sentence names a topic only as something to look at: "check the deploy logs".
func OnlyLooksAt(text, topic string) bool {
	looks := false
	for _, step := range stepsOf(text) {
		if !Names(step, topic) {
			continue
		}
		if !startsWithAny(step, looking) || startsWithAny(step, []string{topic, "check in", "check out", "see if you can"}) {
			return false
		}
		looks = true
	}
	return looks && !containsAny(text, mending)
}

// stepsOf returns each thing that a sentence asks for, from its verb on.
func stepsOf(text string) (all []string) {
	for clause := range strings.FieldsFuncSeq(text, endsClause) {
		for clause != "" {
			step := upTo(clause, steps, 0)
			clause, _ = cutAny(clause[len(step):], steps)
			all = append(all, skipAll(step, polite))
		}
	}
	return all
}

// entailed holds, for a topic, the requests that cannot be met without it.
var entailed = [...][]string{
	{"commit", "push", "pr", "pull request", "merge request", "推送"},
	{"push", "pr", "pull request", "merge request"},
	{"提交", "推送"},
}

// Orders reports whether a message tells the agent to do one of the topics. It is stricter than Asks,
// since no model reads the message too: the topic must be the verb, as in "fix it and commit".
func (w Reader) Orders(message string, topics []string) (orders bool) {
	wanted := slices.Clone(topics)
	for _, list := range entailed {
		if slices.Contains(topics, list[0]) {
			wanted = append(wanted, list[1:]...)
		}
	}
	for _, s := range sentences(Normalize(unquoted(message))) {
		if spelt, _ := w.Prohibition(s.text); Interrupts(s.text) || w.ForbidsAny(spelt, topics) {
			orders = false
			continue
		}
		if startsWithAny(s.text, asking) || startsWithAny(s.text, telling) {
			continue
		}
		for _, topic := range wanted {
			orders = orders || w.ordersTopic(s.text, topic)
		}
	}
	return orders
}

func (w Reader) ordersTopic(sentence, topic string) bool {
	isVerb := func(step string) bool {
		rest, found := cutActivity(step, topic)
		return found && !startsWithAny(rest, verdicts) && !startsWithAny(rest, []string{"history", "log", "hash", "hook", "access"}) && !startsWithAny(step, describing)
	}
	// What follows "but" is judged apart, so that "commit but don't push" orders a commit.
	for part := range strings.SplitSeq(sentence, " but ") {
		if slices.ContainsFunc(stepsOf(w.plain(part)), isVerb) && w.Asks(part, topic) && !w.Forbids(sentence, topic) {
			return true
		}
	}
	return false
}

// ForbidsAny reports whether a sentence forbids one of the topics.
func (w Reader) ForbidsAny(text string, topics []string) bool {
	return slices.ContainsFunc(topics, func(topic string) bool { return w.Forbids(text, topic) })
}

// Inverts reports whether an answer to this question may name what the person does not want.
func (w Reader) Inverts(question string) bool {
	text := w.plain(Normalize(question))
	return containsAny(text, w.forbidding) || containsAny(text, modal) || containsAny(text, doubting) || containsAny(text, excepting) || containsAny(text, inverting)
}
