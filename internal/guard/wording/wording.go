// Package wording reads a person's sentences, in English and Chinese: what they forbid, and what they ask for.
// It works on words and phrases, and keeps no state.
package wording

import (
	"cmp"
	"slices"
	"strings"

	"rulec/runtime/bytecode"
)

// Reader tells what a normalized sentence forbids. It is strict about consent and sparing with
// holds: any sign of a prohibition spoils consent, but a hold needs the topic to be what is forbidden.
type Reader struct{ forbidding, standing, harmless []string }

// Of returns the reader with a policy's own phrases.
func Of(policy *bytecode.File) Reader {
	with := func(usual []string, key string) []string {
		for _, phrase := range policy.Setting(key) {
			usual = append(slices.Clip(usual), Normalize(phrase))
		}
		return usual
	}
	return Reader{with(forbidding, "wording.forbids"), with(standing, "wording.standing"), with(harmless, "wording.harmless")}
}

// Prohibitions returns the sentences of a message that may forbid something.
func (w Reader) Prohibitions(message string) (found []string) {
	parts := strings.Split(message, "```")
	for i, part := range parts {
		if i%2 == 1 && i < len(parts)-1 {
			continue // a block of code is no instruction
		}
		for _, s := range sentences(Normalize(part)) {
			if text, ok := w.Prohibition(s.text); ok {
				found = append(found, text)
			}
		}
	}
	return found
}

// IsStanding reports whether a prohibition is meant to last, as one with "never" is.
func (w Reader) IsStanding(text string) bool { return containsAny(text, w.standing) }

// GoesAhead reports whether a sentence of a message asks for one of the wanted topics, and forbids none of all.
func (w Reader) GoesAhead(message string, wanted, all []string) bool {
	return slices.ContainsFunc(sentences(Normalize(message)), func(s sentence) bool {
		return slices.ContainsFunc(wanted, func(topic string) bool { return w.Asks(s.text, topic) }) && !w.Spoils(s.text, all)
	})
}

// plain replaces the harmless phrases with a word that means nothing.
func (w Reader) plain(text string) string {
	for _, phrase := range w.harmless {
		var out strings.Builder
		from := 0
		for at := find(text, phrase, 0); at >= 0; at = find(text, phrase, from) {
			out.WriteString(text[from:at] + " _ ")
			from = at + len(phrase)
		}
		if from > 0 {
			text = out.String() + text[from:]
		}
	}
	return text
}

// prohibits reports whether a sentence may forbid anything at all.
func (w Reader) prohibits(text string) bool {
	return w.Spoils(text, nil) || containsAny(text, halting) || Interrupts(text)
}

// Spoils reports whether a sentence holds a prohibition that keeps it from being consent on these topics.
func (w Reader) Spoils(text string, topics []string) bool {
	plain := w.plain(mask(text, topics...))
	return containsAny(plain, w.forbidding) || containsAny(plain, modal) || find(plain, "without", 0) >= 0 ||
		containsAny(plain, deferring) || retracts(text) || len(w.scopes(plain, nil)) > 0 ||
		slices.ContainsFunc(topics, func(topic string) bool { return w.Forbids(text, topic) })
}

// Forbids reports whether a sentence forbids a topic.
func (w Reader) Forbids(text, topic string) bool {
	named := strings.Contains(text, stem(cmp.Or(activityOf(topic), topic))) || topic != "" && !spaced([]rune(topic)[0]) && containsAny(text, alternatives)
	if topic == "" || !named || startsWithAny(text, asking) && strings.HasSuffix(text, "?") {
		return false
	}
	text = w.plain(text)
	return slices.ContainsFunc(w.scopes(text, halting), func(scope string) bool { return listed(scope, topic) || spelledOut(scope, topic) })
}

// Asks reports whether a sentence that prohibits nothing can be a request on a topic.
func (w Reader) Asks(text, topic string) bool {
	if startsWithAny(text, specifying) {
		return false
	}
	for clause := range strings.FieldsFuncSeq(text, endsClause) {
		clause = upTo(upTo(clause, excepting, 0), quoting, 0)
		named := slices.ContainsFunc(mentionsOf(w.plain(clause), topic), mention.isRequest) ||
			slices.Contains(w.harmless, topic) && Mentions(clause, topic)
		if named && !containsAny(w.plain(mask(clause, topic)), doubting) && !onlyTalks(clause, topic, text) {
			return true
		}
	}
	return false
}

func endsClause(r rune) bool { return r == ',' || r == ';' }

// mask hides the topics that hold a negation of their own, such as "without a plan".
func mask(text string, topics ...string) string {
	for _, topic := range topics {
		if strings.Contains(text, topic) && (containsAny(topic, forbidding) || find(topic, "without", 0) >= 0 || containsAny(topic, doubting)) {
			text = strings.ReplaceAll(text, topic, " _ ")
		}
	}
	return text
}

// maxScope bounds the work on a sentence that never ends.
const maxScope = 400

// scopes returns the parts of a sentence that each start with something forbidden.
func (w Reader) scopes(text string, alsoOpening []string) (scopes []string) {
	after := func(phrases []string, applies func(before, after string) bool) {
		for _, phrase := range phrases {
			for at := find(text, phrase, 0); at >= 0; at = find(text, phrase, at+1) {
				end := at + len(phrase)
				if rest := text[end:min(len(text), end+maxScope)]; applies(text[max(0, at-maxScope):at], rest) {
					scopes = append(scopes, rest)
				}
			}
		}
	}
	after(w.forbidding, func(before, _ string) bool {
		return !endsWithAny(before, subjects) && !strings.HasSuffix(before, "要")
	})
	after([]string{"without"}, func(before, rest string) bool {
		// "Don't commit without running the tests" asks for the tests.
		clause := before[strings.LastIndexFunc(before, endsClause)+1:]
		return !endsWithAny(before, subjects) && !containsAny(clause, w.forbidding) && !startsWithAny(rest, []string{"changes"})
	})
	after(modal, func(before, rest string) bool {
		return opensClause(before) || endsWithAny(before, addressed) || strings.HasPrefix(rest, " be ") && endsWithAny(before, work)
	})
	after(slices.Concat(opening, alsoOpening), func(before, rest string) bool {
		clause, _, _ := strings.Cut(rest, ",")
		return opensClause(before) && strings.TrimSpace(clause) != "" && !containsAny(clause, reports)
	})
	after([]string{"before"}, func(before, rest string) bool {
		return !strings.HasPrefix(rest, " the ") && (containsAny(before, consulting) || containsAny(rest, consulting))
	})
	after([]string{"leave"}, func(_, rest string) bool { return containsAny(rest, []string{"to me", "for me", "for later"}) })
	after([]string{"再", "才能", "才可以"}, func(before, _ string) bool { return containsAny(before, awaiting) })
	after([]string{"我自己", "我来", "我來"}, func(string, string) bool { return true })
	return append(scopes, deferred(text)...)
}

func opensClause(before string) bool {
	before = strings.TrimRight(before, " ")
	return before == "" || strings.ContainsAny(before[len(before)-1:], ",;:(-") || endsWithAny(before, connectives)
}

// deferred returns the clauses whose topic is put off by what follows it: "push only when I say so".
func deferred(text string) (scopes []string) {
	previous := ""
	for clause := range strings.FieldsFuncSeq(text, endsClause) {
		if bare, found := cutAny(strings.TrimSpace(clause), deferring); found && strings.Trim(bare, ".!。 ") == "" {
			scopes = append(scopes, previous)
		}
		previous = clause
		if !startsWithAny(clause, deferring) && containsAny(clause, deferring) {
			scopes = append(scopes, skipAll(clause, connectives, speakers))
		}
	}
	return scopes
}

// skipAll removes blanks, punctuation and the listed words from the start of the text.
func skipAll(text string, lists ...[]string) string {
	for again := true; again; {
		text, again = strings.TrimLeft(text, ` :"'-(,!。`), false
		for _, list := range lists {
			if rest, found := cutAny(text, list); found {
				text, again = rest, true
			}
		}
	}
	return text
}

// listed reports whether a topic is what a scope starts with, or a further item of the same list.
func listed(scope, topic string) bool {
	if strings.HasPrefix(scope, ",") && !startsWithAny(scope[1:], []string{"under", "ever", "for"}) {
		return false // "if not, push"
	}
	if heads(scope, topic) {
		return true
	}
	clauses := strings.Split(upTo(strings.TrimLeft(scope, " ,"), contrasts, 1), ",")
	for i, clause := range clauses {
		// A comma goes on with the list only if the list ends as lists do.
		rest := strings.Join(clauses[i:], ",")
		if i > 0 && !containsAny(rest, alternatives) && (len(clauses) == 2 || len(strings.Fields(clause)) > 2) {
			break
		}
		if heads(clause, topic) {
			return true
		}
		for _, word := range append(slices.Clip(alternatives), "and") {
			for at := find(clause, word, 0); at >= 0; at = find(clause, word, at+1) {
				// "Don't touch the tests and commit when done" starts a new request.
				if (word != "and" || len(strings.Fields(clause[:at])) == 1 || endsWithAny(clause[:at], []string{"it", "anything"})) && heads(clause[at+len(word):], topic) {
					return true
				}
			}
		}
	}
	return false
}

// heads reports whether only fillers stand before a topic.
func heads(text, topic string) bool {
	for found := true; found; text, found = cutAny(text, fillers) {
		text = skipAll(text)
		if rest, ok := cutTopic(text, topic); ok {
			return !narrowed(topic, rest)
		}
		if passive, ok := strings.CutPrefix(text, "be "); ok && strings.HasPrefix(passive, stem(topic)) && !strings.Contains(topic, " ") {
			participle, _, _ := strings.Cut(passive, " ")
			return strings.HasSuffix(strings.TrimRight(participle, ".,;!"), "ed")
		}
		if clause, _, _ := strings.Cut(text, ","); startsWithAny(clause, fronting) {
			return Mentions(clause, topic)
		}
	}
	return false
}

// narrowed reports whether what follows a topic limits the prohibition to a small part of it.
func narrowed(topic, rest string) bool {
	if startsWithAny(skipAll(rest, []string{"the", "any", "these", "my", "任何"}), particulars) && !strings.HasPrefix(rest, ",") {
		return true
	}
	hasObject := strings.Contains(topic, " ") || strings.HasSuffix(topic, "s") || !spaced([]rune(topic)[0]) && len([]rune(topic)) > 2
	return hasObject && startsWithAny(rest, narrowing) && !startsWithAny(rest, everywhere)
}

// Interrupts reports whether any clause of a sentence retracts: "Hold on, let me look first."
func Interrupts(text string) bool {
	return slices.ContainsFunc(strings.FieldsFunc(text, endsClause), retracts)
}

// retracts reports whether a sentence does nothing but take back what came before: "Actually, don't."
func retracts(text string) bool {
	return containsAny(text, retractions) && strings.Trim(skipAll(text, retractions, asides), ". ") == ""
}
