// Package holds shows a person the holds of a conversation, and changes them.
package holds

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"text/tabwriter"

	"rulec/internal/guard/client"
	"rulec/internal/guard/conversation"
	"rulec/internal/guard/folders"
	"rulec/internal/guard/wording"
	"rulec/runtime/bytecode"
)

// Holds are those of one conversation.
type Holds struct {
	store conversation.Store
	rules []bytecode.RuleInfo
}

// Open returns the holds of a conversation, or with no id, of the latest one in the working folder's project.
func Open(policy *bytecode.File, state, id string) (*Holds, error) {
	state, err := folders.State(state)
	if err != nil {
		return nil, err
	}
	saved, listErr := conversation.List(state)
	cwd, err := os.Getwd()
	if err := errors.Join(listErr, err); err != nil {
		return nil, err
	}
	// The state does not name its client, and only the default client's transcript is ever named in it.
	store := conversation.Store{Policy: policy, State: state, ID: id, Format: &client.All[0].Transcript}
	h := &Holds{store, conversation.HoldableRules(policy)}
	if id != "" {
		if !h.store.Exists() {
			return nil, fmt.Errorf("there is no conversation %q in %s", id, state)
		}
		return h, nil
	}
	for _, candidate := range saved {
		h.store.ID = candidate.ID
		if c, err := h.store.Read(); err == nil && inside(cwd, c.Project) {
			return h, nil
		}
	}
	if len(saved) > 0 {
		return nil, fmt.Errorf("there is no conversation in this project; name one with --conversation, such as the latest, %s", saved[0].ID)
	}
	return nil, fmt.Errorf("the hook has seen no conversation yet in %s", state)
}

func inside(dir, project string) bool {
	wanted, err := os.Stat(project)
	for ; err == nil; dir = filepath.Dir(dir) {
		if here, err := os.Stat(dir); err == nil && os.SameFile(here, wanted) {
			return true
		}
		if dir == filepath.Dir(dir) {
			break
		}
	}
	return false
}

// List prints the holds that stand.
func (h *Holds) List(out io.Writer) error {
	c, err := h.store.Read()
	if err != nil {
		return err
	}
	return h.print(out, c)
}

func (h *Holds) print(out io.Writer, c *conversation.Conversation) error {
	standing := c.Holds(h.rules)
	if len(standing) == 0 {
		_, err := fmt.Fprintf(out, "No holds in conversation %s.\n", h.store.ID)
		return err
	}
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "Holds in conversation %s:\nTOPIC\tRULE\tENDS WITH\tSAID BY\tWORDS\n", h.store.ID)
	for _, hold := range standing {
		end := "an approval"
		if hold.Standing {
			end = "rulec hold lift"
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%q\n", hold.Topic, hold.Rule.Name, end, cmp.Or(hold.Source, "the user"), wording.Clip(hold.Said, 120))
	}
	return table.Flush()
}

// Add holds a topic, and prints the holds.
func (h *Holds) Add(out io.Writer, topic string, standing bool) error {
	var topics []string
	known := false
	for _, rule := range h.rules {
		if rule.Name == topic {
			topic = rule.Topics[0]
		}
		topics, known = append(topics, rule.Topics[0]), known || conversation.About(rule, topic)
	}
	if !known {
		slices.Sort(topics)
		return fmt.Errorf("no rule can hold %q; the policy's topics include: %s", topic, strings.Join(slices.Compact(topics), ", "))
	}
	c, err := h.store.Update(func(c *conversation.Conversation) { c.Forbid(topic, standing) })
	if err != nil {
		return err
	}
	return h.print(out, c)
}

// Lift ends the holds on a topic or a rule, and prints those that remain.
func (h *Holds) Lift(out io.Writer, topic string) error {
	lifted := false
	c, err := h.store.Update(func(c *conversation.Conversation) {
		for _, hold := range c.Holds(h.rules) {
			if conversation.About(hold.Rule, topic) {
				c.Lift(hold)
				lifted = true
			}
		}
	})
	if err != nil {
		return err
	}
	if !lifted {
		return fmt.Errorf("conversation %s has no hold on %q; `rulec hold list` shows its holds", h.store.ID, topic)
	}
	return h.print(out, c)
}
