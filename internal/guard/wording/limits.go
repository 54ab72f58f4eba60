package wording

import (
	"slices"
	"strings"
)

// A file of instructions is mostly advice on how to do things, and its holds return in every conversation.
// So it is read more strictly than a prompt: a limit forbids a whole activity, and says nothing else.

// Limit is a sentence of such a file that may forbid some activities.
type Limit struct {
	Said string
	// OnRequest says that the user's request lifts it: "never push unless asked".
	OnRequest bool
	items     []string
}

var (
	// limiting words start a limit.
	limiting = []string{"don't", "dont", "do not", "never", "must not", "mustn't", "must never", "should not", "shouldn't", "should never", "may not", "cannot",
		"are not allowed to", "is not allowed to", "are forbidden to", "is forbidden to", "avoid", "refrain from",
		"不要", "不许", "不許", "不准", "不得", "不可", "不能", "禁止", "严禁", "嚴禁", "绝不", "絕不", "不允许", "不允許", "请勿", "請勿", "不"}
	// preambles may stand before it.
	preambles = []string{"please", "and", "but", "also", "you", "the", "ai", "agent", "agents", "assistant", "assistants", "claude", "claude code", "codex", "gemini",
		"absolutely", "always", "strictly", "by default", "永远", "永遠", "绝对", "絕對", "请", "請", "你", "否则", "否則"}
	// narrowingLeads, in a heading or before a limit, tie it to one occasion or one role.
	narrowingLeads = []string{"if", "when", "while", "during", "until", "after", "once", "otherwise", "in", "for", "mode", "phase", "step", "stage", "example", "examples",
		"reviewer", "reviewers", "reviewing", "review", "subagent", "subagents", "sub-agent", "sub-agents", "worker", "workers", "planner", "planning", "如果", "时", "時", "模式", "阶段", "階段"}
	// audiences are the harmless uses of those words.
	audiences = []string{"for ai", "for agents", "for claude", "for codex", "for gemini", "for coding", "for all", "for llm", "for assistants", "for this", "for the agent",
		"in this", "when working"}
	// conditions start the exception to a limit, which counts if it names the user's word.
	conditions = []string{"unless", "without", "until", "except when", "except if", "except on", "before", "除非", "未经", "未經"}
	userWords  = []string{"ask", "asked", "asks", "asking", "request", "requests", "requested", "told", "tell", "tells", "instructed", "instruction", "instructions", "permission",
		"approval", "approve", "approves", "approved", "confirm", "confirms", "confirmed", "confirmation", "consent", "authorized", "authorization", "directed", "go-ahead",
		"user", "user's", "i", "me", "要求", "允许", "允許", "同意", "确认", "確認", "许可", "許可", "指示", "授权", "授權"}
	// unasked words are such a condition by themselves.
	unasked = []string{"automatically", "auto", "on your own", "proactively", "unprompted", "unasked", "autonomously", "by default", "自动", "自動", "擅自", "主动", "主動", "自行", "私自"}
	// helpers may stand before an activity's name.
	helpers = []string{"ever", "direct", "directly", "try to", "attempt to", "run", "running", "execute", "perform", "do", "make", "making", "create", "creating", "open", "opening", "submit",
		"use", "a", "an", "any", "the", "new", "git", "gh", "直接", "执行", "執行", "进行", "進行", "运行", "運行", "创建", "使用"}
	// generalObjects leave all of an activity forbidden.
	generalObjects = []string{"anything", "any", "it", "them", "the", "your", "changes", "code", "work", "files", "file", "commits", "dependencies", "packages", "commands", "yourself", "directly",
		"direct", "straight", "ever", "at all", "under any circumstances", "for me", "for the user", "on my behalf", "on the user's behalf", "to git", "to github", "to remote", "to a remote",
		"to the remote", "to origin", "repository", "to the repo", "to the repository", "in this repo", "in this repository", "in this project", "create", "代码", "代碼", "操作", "到远程"}
	// separators part a sentence into statements that stand alone.
	separators = []string{";", ": ", " - ", "—", "–", " -- ", "(", ")", ", but ", " but ", " because ", ", always ", ", use ", ", just ", ", let ", ", only ", ", even ", ", the user ", ", i ", ", never ", ", and never ", " and never ", " and do not "}
)

// Limits returns the limits of a Markdown text.
func Limits(markdown string) (limits []Limit) {
	for _, paragraph := range paragraphs(markdown) {
		for _, s := range sentences(paragraph) {
			limits = append(limits, limitsIn(s.text)...)
		}
	}
	return limits
}

func limitsIn(sentence string) (limits []Limit) {
	if len(sentence) > maxScope || strings.HasSuffix(sentence, "?") {
		return nil
	}
	parted := sentence
	for _, separator := range separators {
		kept := ""
		if containsAny(separator, limiting) || containsAny(separator, conditions) {
			kept = strings.TrimLeft(separator, ", ")
		}
		parted = strings.ReplaceAll(parted, separator, "\n"+kept)
	}
	parts := strings.Split(parted, "\n")
	for i, part := range parts {
		if i+1 < len(parts) && startsWithAny(parts[i+1], conditions) {
			part += " " + parts[i+1]
		}
		scope, onRequest, found := cutLimit(strings.Trim(withoutSymbols(part), " .!。"))
		// "Never commit: keys, logs" goes on to say what.
		if found && (onRequest || !strings.Contains(sentence, strings.TrimSuffix(part, ":")+":")) {
			limits = append(limits, Limit{sentence, onRequest, splitItems(scope)})
		} else if narrows(part) {
			break
		}
	}
	return limits
}

// withoutSymbols drops quotes, and the emoji that often mark a rule.
func withoutSymbols(text string) string {
	return strings.Map(func(r rune) rune {
		if r == '"' || r >= 0x2190 && r < 0x2C00 || r == 0xFE0F || r >= 0x1F000 && r < 0x20000 {
			return -1
		}
		return r
	}, text)
}

func narrows(lead string) bool {
	for _, phrase := range audiences {
		lead = strings.ReplaceAll(lead, phrase, "")
	}
	return containsAny(lead, narrowingLeads)
}

// cutLimit returns what a statement forbids.
func cutLimit(text string) (scope string, onRequest, found bool) {
	text = skipAll(text, preambles)
	if startsWithAny(text, conditions) { // "Unless asked, don't push."
		condition := upTo(text, slices.Concat([]string{","}, limiting), 1)
		scope, _, found = cutLimit(text[len(condition):])
		return scope, true, found && containsAny(condition, userWords)
	}
	if before := upTo(text, []string{"before"}, 0); before != text && containsAny(before, consulting) &&
		startsWithAny(skipAll(before, []string{"must", "should"}), []string{"ask", "check with", "confirm with", "get", "wait for"}) && containsAny(before, userWords) {
		return skipAll(text[len(before):], []string{"before", "you"}), true, true
	}
	if scope := upTo(text, []string{"only when", "only if", "only after", "only on", "only with"}, 0); scope != text {
		return scope, true, containsAny(text[len(scope):], userWords)
	}
	if rest, only := cutAny(text, []string{"only"}); only {
		scope = upTo(rest, []string{"when", "if", "after"}, 0)
		return scope, true, containsAny(rest[len(scope):], userWords)
	}
	rest, forbids := cutAny(text, limiting)
	if !forbids {
		rest, found = cutAny(text, []string{"no"})
	}
	scope = upTo(rest, conditions, 0)
	if scope != rest && !containsAny(rest[len(scope):], userWords) {
		return "", false, false // "Never commit without running the tests" asks for the tests.
	}
	onRequest = scope != rest
	for _, word := range unasked {
		scope = strings.ReplaceAll(scope, word+"-", word+" ")
		if at := find(scope, word, 0); at >= 0 {
			scope, onRequest = scope[:at]+scope[at+len(word):], true
		}
	}
	// "No tests" may only describe the project.
	return scope, onRequest, forbids || found && (onRequest || containsAny(scope, mainBranches))
}

func splitItems(scope string) (items []string) {
	joints := slices.Concat(alternatives, []string{",", "and"})
	for scope != "" && len(items) < maxItems {
		item := upTo(scope, joints, 0)
		scope, _ = cutAny(scope[len(item):], joints)
		item = strings.Join(strings.Fields(item), " ")
		if bare := skipAll(item, []string{"run", "use", "execute", "any"}); bare == "git" && len(items) == 0 && scope == "" || bare == "git commands" {
			items = append(items, "commit", "push", "merge", "rebase")
		} else if item != "" {
			items = append(items, item)
		}
	}
	return items
}

// Covers reports whether the limit forbids all of a topic, or with mainOnly, all of it on the main branch.
func (l Limit) Covers(topic string) (covers, mainOnly bool) {
	for i, item := range l.items {
		rest, found := cutActivity(item, topic)
		if !found || l.isObject(i) {
			continue
		}
		if rest == "" {
			rest = l.sharedObject(i)
		}
		rest = skipAll(rest, generalObjects)
		if rest == "" {
			return true, false
		}
		target, directed := cutAny(rest, []string{"to", "on", "into", "到"})
		target, named := cutAny(skipAll(target, []string{"the"}), mainBranches)
		mainOnly = mainOnly || directed && named && skipAll(target, []string{"branch", "directly", "分支"}) == ""
	}
	return mainOnly, mainOnly
}

// isObject reports whether an item is only a further object of an earlier verb: "never commit logs or builds".
func (l Limit) isObject(i int) bool {
	first, _, _ := strings.Cut(l.items[i], " ")
	isNoun := strings.HasSuffix(first, "s") || slices.Contains(determiners, first) || slices.Contains([]string{"test", "build"}, l.items[i])
	hasOwnObject := func(item string) bool {
		// "Avoid running it during reviews or edits" says when.
		return strings.Contains(item, " ") && (!startsWithAny(item, helpers) || containsAny(item, prepositions))
	}
	return isNoun && slices.ContainsFunc(l.items[:i], hasOwnObject)
}

// sharedObject returns what a later verb's object adds to a bare verb: "never commit or share keys".
func (l Limit) sharedObject(i int) string {
	for _, item := range l.items[i+1:] {
		bare := skipAll(item, helpers)
		_, object, _ := strings.Cut(bare, " ")
		if object == "" && bare != "" && !spaced([]rune(bare)[0]) {
			object = string([]rune(bare)[min(2, len([]rune(bare))):]) // most Chinese verbs have two characters
		}
		switch {
		case containsAny(object, mainBranches):
			return object
		case bare != item, containsAny(l.items[i], []string{"git"}), l.OnRequest && !containsAny(object, particulars):
		case object != "":
			return object
		}
	}
	return ""
}

// cutActivity removes a topic from the start of an item, with words such as "create a" before it.
func cutActivity(item, topic string) (rest string, found bool) {
	activity := activityOf(topic)
	for more := true; more; item, more = cutAny(item, helpers) {
		item = skipAll(item)
		rest, found = cutTopic(item, topic)
		if !found && activity != "" {
			rest, found = cutTopic(item, activity)
		}
		if found {
			return strings.TrimSpace(rest), true
		}
		if startsWithAny(item, []string{"create", "creating", "make", "use", "创建"}) {
			activity = "" // to create tests is not to run them
		}
	}
	return "", false
}

// IsTotal reports whether the limit has no exception, and says "any".
func (l Limit) IsTotal() bool {
	return !l.OnRequest && containsAny(strings.Join(l.items, " "), []string{"any", "anything", "任何"})
}
