package conversation

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"rulec/internal/guard/transcript"
	"rulec/internal/guard/wording"
	"rulec/internal/support/collect"
	"rulec/runtime/bytecode"
)

// Consent is a quote that has been checked.
type Consent struct {
	message int
	topics  []string
}

// CheckFor says why a quote is no consent to some rules, or returns the consent. The quote must stand
// word for word in a typed message, in a sentence that names a topic of every rule and forbids nothing.
// That consent must be unspent, and later than every prohibition.
func (c *Conversation) CheckFor(quote string, rules []bytecode.RuleInfo, holds []Hold) (Consent, error) {
	for _, rule := range rules {
		if len(rule.Topics) == 0 {
			return Consent{}, fmt.Errorf("rule %s has no topic, so only a person can clear it", rule.Name)
		}
	}
	quote = strings.Trim(strings.ReplaceAll(wording.Normalize(quote), "\n", " "), `"' .。`)
	if quote == "" {
		return Consent{}, errors.New("no words of the user ask for it")
	}
	messages, err := c.Messages()
	if err != nil {
		return Consent{}, err
	}
	var nearest error
	for _, m := range slices.Backward(messages) {
		if m.Source != transcript.Typed {
			continue
		}
		for sentences := range wording.Quoted(m.Text, quote) {
			isLatest := m.Number == messages[len(messages)-1].Number && !c.awaited
			spends, err := c.checkRequest(sentences[0], m.Number, isLatest, rules)
			if err == nil {
				err = c.checkNotTakenBack(sentences[1:], m.Number, allTopics(rules), holds)
			}
			if err == nil && c.usedElsewhere(m) {
				err = errors.New("the user's consent has been used in another branch of this conversation")
			}
			if err == nil {
				return Consent{m.Number, spends}, nil
			}
			nearest = cmp.Or(nearest, err)
		}
	}
	return Consent{}, cmp.Or(nearest, errors.New("the quoted words are in no message that the user typed"))
}

// checkRequest checks that a sentence asks for what the rules guard, and returns what a call would spend of it.
func (c *Conversation) checkRequest(text string, message int, isLatest bool, rules []bytecode.RuleInfo) (spends []string, err error) {
	words, topics := wording.Of(c.policy), allTopics(rules)
	if words.Spoils(text, topics) {
		return nil, errors.New("the user's sentence holds a prohibition")
	}
	unspent := func(key string) bool { return c.spent[key] < message }
	spends = sentenceKey(text, rules)
	if spends != nil && !unspent(spends[0]) {
		return nil, errSpent
	}
	for _, rule := range rules {
		named := requestedTopics(words, text, rule)
		if len(named) == 0 {
			return nil, fmt.Errorf("the user's sentence does not ask for a topic of rule %s, such as %q", rule.Name, wording.Bare(rule.Topics[0]))
		}
		turns := turnsOf(rule, text, named)
		next := slices.IndexFunc(turns, unspent)
		// Only the rule that took the first turn has the others, and only until the user speaks again.
		if !slices.ContainsFunc(named, unspent) && (next <= 0 || !isLatest) {
			return nil, errSpent
		}
		if next >= 0 {
			spends = append(spends, turns[next])
		}
	}
	return append(spends, topics...), nil
}

// requestedTopics returns the topics of a rule that a sentence asks for.
func requestedTopics(words wording.Reader, text string, rule bytecode.RuleInfo) (named []string) {
	marked := collect.Map(rule.Topics, wording.Normalize)
	for _, topic := range marked {
		bare := wording.Bare(topic)
		if words.Requests(text, topic, marked) && (!guardsAChange(rule) || !wording.OnlyLooksAt(text, bare)) {
			named = append(named, bare)
		}
	}
	return named
}

// maxServed is how many calls of one rule a request for several things serves.
const maxServed = 10

// turnsOf returns a key for each call of a rule that a request for several things serves. A bare plural is enough
// only where the rule says so, since "email the results" asks for one mail, and "drop the tables" for one call.
func turnsOf(rule bytecode.RuleInfo, text string, named []string) (keys []string) {
	count, served := wording.One, 0
	for _, topic := range named {
		count = max(count, wording.CountOf(text, topic))
	}
	switch {
	case count == wording.Both:
		served = 2
	case count == wording.Each, count == wording.Several && wording.TakesPlurals(rule.Topics):
		served = maxServed
	}
	for i := range served {
		keys = append(keys, fmt.Sprintf("%s#%d", rule.Name, i))
	}
	return keys
}

// checkNotTakenBack checks the sentences that follow a request in its message, and all that was said since.
func (c *Conversation) checkNotTakenBack(following []string, message int, topics []string, holds []Hold) error {
	words := wording.Of(c.policy)
	var later []string
	for _, s := range following {
		if text, found := words.Prohibition(s); found {
			later = append(later, text)
		}
	}
	for _, p := range c.prohibitions {
		if p.message > message {
			later = append(later, p.text)
		}
	}
	for _, h := range holds {
		if h.message >= message {
			return fmt.Errorf("the user has not asked for it since saying %q", wording.Clip(h.Said, 200))
		}
	}
	for _, said := range later {
		if wording.Interrupts(said) || slices.ContainsFunc(topics, func(topic string) bool { return wording.Names(said, topic) }) {
			return fmt.Errorf("the user later said %q", wording.Clip(said, 200))
		}
	}
	return nil
}

// guardsAChange reports whether a rule is known to guard more than a look, so that "check the deploy" is no consent.
func guardsAChange(rule bytecode.RuleInfo) bool {
	looks := func(word string) bool { return strings.Contains(rule.Category, word) }
	return rule.Marks&bytecode.Standard != 0 && !slices.ContainsFunc([]string{"Credential", "PII", "Reads", "Remote Exec"}, looks)
}

// Requested reports whether a message can be consent to one of these rules, going by its topics.
func (c *Conversation) Requested(m transcript.Message, rules []bytecode.RuleInfo) bool {
	topics := allTopics(rules)
	return m.Source == transcript.Typed && len(topics) > 0 && wording.Of(c.policy).GoesAhead(m.Text, topics, topics)
}

var errSpent = errors.New("the user's consent has been used once already, or as often as it serves")

// sentenceKey stands in for a topic where the policy's prose asks for consent, and no rule does.
func sentenceKey(text string, rules []bytecode.RuleInfo) []string {
	if len(rules) > 0 {
		return nil
	}
	return []string{"#" + transcript.Digest([]byte(text))}
}

func allTopics(rules []bytecode.RuleInfo) (topics []string) {
	for _, rule := range rules {
		topics = append(topics, topicsOf(rule)...)
	}
	slices.Sort(topics)
	return slices.DeleteFunc(slices.Compact(topics), func(topic string) bool { return topic == "" })
}

// Spend uses up a consent, and any earlier one on the same topics, for the call with this id.
func (c *Conversation) Spend(consent Consent, callID string) {
	c.use(consent)
	c.consented = remember(c.consented, callID)
}

func (c *Conversation) use(consent Consent) {
	c.spend(consent)
	if len(consent.topics) > 0 {
		c.used = append(c.used, consent.message)
	}
}

func (c *Conversation) spend(consent Consent) {
	for _, topic := range consent.topics {
		collect.Put(&c.spent, topic, max(c.spent[topic], consent.message))
	}
}

// Consented reports whether a consent was spent on the call with this id.
func (c *Conversation) Consented(callID string) bool {
	return callID != "" && slices.Contains(c.consented, callID)
}
