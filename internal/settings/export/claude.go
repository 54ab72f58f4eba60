package export

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"rulec/internal/settings/native"
	"rulec/internal/support/collect"
	"rulec/runtime"
)

// setting is a key that export may write: a list, or a switch that is on if it has any item.
type setting struct {
	key      string
	items    []string
	isSwitch bool
}

const (
	variablesKey = "sandbox.credentials.envVars"
	readOnlyKey  = "sandbox.filesystem.denyWrite"
)

// settings returns every key that export may write, with no items where it is not to.
func (p *Plan) settings() (all []setting) {
	for tier, entries := range p.Permissions() {
		all = append(all, setting{key: native.Tier(tier).Key(), items: collect.Map(entries, func(e native.Entry) string { return e.Text })})
	}
	for _, tier := range native.AutoModeTiers {
		all = append(all, setting{key: "autoMode." + tier, items: p.prose(tier)})
	}
	c, on, required := &confinement{}, []string(nil), []string(nil)
	if p.options.Sandbox {
		c, on = p.confine(true), []string{"true"}
		p.note(Wider, nil, "code may change git's folder, but for its hooks and settings")
		p.note(Narrower, nil, "a command that must run outside stays inside when it is chained with one that need not")
		if p.Engine.SandboxMode() == runtime.SandboxRequired {
			required = on
		}
	}
	return append(all,
		setting{"sandbox.enabled", on, true},
		setting{"sandbox.autoAllowBashIfSandboxed", on, true},
		setting{"sandbox.failIfUnavailable", required, true},
		setting{key: "sandbox.excludedCommands", items: collect.Map(p.outside, func(e native.Entry) string { return e.Content })},
		setting{key: "sandbox.network.allowedDomains", items: c.hosts},
		setting{key: "sandbox.network.deniedDomains", items: c.deniedHosts},
		setting{key: "sandbox.filesystem.allowWrite", items: c.writable},
		setting{key: readOnlyKey, items: c.readOnly},
		setting{key: "sandbox.filesystem.allowRead", items: c.visible},
		setting{key: "sandbox.filesystem.denyRead", items: c.hidden},
		setting{key: variablesKey, items: collect.Map(c.variables, func(name string) string { return `{"name":` + quoted(name) + `,"mode":"deny"}` })},
	)
}

// outline lists the items of these keys, one a line. The other keys are left out, since they may hold credentials.
func (s *Settings) outline(settings []setting) string {
	var text strings.Builder
	for _, setting := range settings {
		for _, item := range s.Get(setting.key).Array() {
			shown := runtime.Redact(itemText(item))
			if entry, err := native.Parse(item.Str); err == nil {
				shown = entry.Redacted()
			}
			fmt.Fprintf(&text, "%s: %s\n", setting.key, native.OneLine(shown))
		}
	}
	return text.String()
}

// claude merges the entries into the settings of the plan's options.
func (p *Plan) claude(string, []byte) (out Output, err error) {
	file, settings := p.options.settings, p.settings()
	p.noteWiderEntries(settings[native.Allow].items)
	if !p.options.Sandbox && file.wrote("sandbox.enabled", "true") {
		out.Notes = append(out.Notes, "This takes out the sandbox of an earlier export. Give --sandbox to keep it.")
	}
	out.Before = file.outline(settings)
	m := merger{file, map[string]string{}}
	for _, s := range settings {
		merge := m.mergeList
		if s.isSwitch {
			merge = m.mergeSwitch
		}
		if err := merge(s.key, s.items); err != nil {
			return Output{}, fmt.Errorf("%s: %w", file.Name, err)
		}
	}
	for _, text := range slices.Sorted(maps.Keys(p.learned)) {
		if slices.ContainsFunc(settings, func(s setting) bool { return slices.Contains(s.items, text) }) {
			m.after[learnedKey] += fingerprint(text)
		}
	}
	if !maps.Equal(m.Generated, m.after) {
		err = file.Set(recordKey, record{recordVersion, m.after})
	}
	out.Content, out.After = file.Bytes(), file.outline(settings)
	counts := tally{len(settings[native.Allow].items), len(settings[native.Ask].items), len(settings[native.Deny].items)}
	out.Notes = append(out.Notes, summary(counts, "allow", "ask", "deny")+" entries")
	return out, err
}

func (p *Plan) noteWiderEntries(wanted []string) {
	for _, entry := range p.options.settings.own(native.Allow) {
		if slices.Contains(wanted, entry.Text) || entry.Redacted() != entry.Text {
			continue
		}
		if witness := p.wider(entry); witness != "" {
			p.note(Kept, nil, "%s admits %s", native.OneLine(entry.Text), witness)
		} else if entry.Tool == native.WebFetch && p.sandboxed() {
			p.note(Kept, nil, "%s lets every sandboxed command send to that host", native.OneLine(entry.Text))
		}
	}
}

type merger struct {
	*Settings
	after map[string]string // what Generated will be
}

// mergeSwitch turns a switch on, or takes it out if an earlier export did.
func (m merger) mergeSwitch(key string, wanted []string) error {
	on := m.Get(key).Type == gjson.True
	generated := on && m.wrote(key, "true")
	switch {
	case len(wanted) == 0 && generated:
		return m.remove(key)
	case len(wanted) == 0, on && !generated:
		return nil
	}
	m.after[key] = fingerprint("true")
	return m.Set(key, true)
}

// remove deletes a key, and the objects that it leaves empty.
func (m merger) remove(key string) error {
	if err := m.Delete(key); err != nil {
		return err
	}
	if end := strings.LastIndexByte(key, '.'); end > 0 && len(m.Get(key[:end]).Map()) == 0 {
		return m.remove(key[:end])
	}
	return nil
}

// mergeList puts the user's own items first, and leaves a list alone that already holds the right ones.
func (m merger) mergeList(key string, wanted []string) error {
	list := m.Get(key)
	if list.Value() != nil && !list.IsArray() {
		return fmt.Errorf("%s is not a list", key)
	}
	own, present := map[string]bool{}, map[string]bool{}
	merged := []any{}
	for _, item := range list.Array() {
		if text := itemText(item); m.wrote(key, text) && !present[text] {
			present[text] = true
		} else {
			merged, own[text] = append(merged, json.RawMessage(item.Raw)), true
		}
	}
	// A list of the user's own that lacks the defaults replaces them on purpose.
	if strings.HasPrefix(key, "autoMode.") && len(wanted) > 0 && (len(merged) == 0 || present[native.Defaults]) {
		wanted = append([]string{native.Defaults}, wanted...)
	} else if strings.HasPrefix(key, "autoMode.") && len(merged) > 0 && present[native.Defaults] {
		wanted = []string{native.Defaults}
	}
	now := map[string]bool{}
	for _, text := range wanted {
		if own[text] || now[text] {
			continue
		}
		var item any = text
		if key == variablesKey {
			item = json.RawMessage(text)
		}
		merged, now[text] = append(merged, item), true
		m.after[key] += fingerprint(text)
	}
	switch {
	case maps.Equal(now, present):
		return nil
	case len(merged) == 0 && !strings.HasPrefix(key, "permissions."):
		return m.remove(key) // an empty autoMode list would switch off the client's own rules
	}
	return m.Set(key, merged)
}
