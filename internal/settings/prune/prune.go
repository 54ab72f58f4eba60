// Package prune takes out of Claude Code's settings the entries that the policy has taken over, and the dangerous ones.
package prune

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"rulec/compiler"
	"rulec/internal/guard/client"
	"rulec/internal/guard/folders"
	"rulec/internal/settings/audit"
	"rulec/internal/settings/export"
	"rulec/internal/settings/importer"
	"rulec/internal/settings/native"
	"rulec/internal/support/atomicfile"
	"rulec/internal/support/bounded"
)

// Hook says how rulec's hook stands to a file of settings.
type Hook struct {
	// FileScope is empty for a file that does not apply in this project.
	FileScope client.Scope
	// Scopes are those in which the hook is installed.
	Scopes []client.Scope
	// Obstacle says why the hook does not guard this project, if it does not.
	Obstacle string
	// Weakness says how a call could get past the hook, if one could.
	Weakness string
}

// Item is an entry, and why it goes or stays.
type Item struct {
	Tier    native.Tier
	Shown   string // without any credential
	Removed bool
	Why     string
}

// Plan is what becomes of one file.
type Plan struct {
	File     string
	Items    []Item
	old, new []byte
}

// New plans the pruning of a file, and changes nothing.
func New(name string, in importer.Installed, hook Hook) (*Plan, error) {
	old, err := bounded.ReadFile(name, bounded.MaxFile)
	if err != nil {
		return nil, err
	}
	file, err := native.ParseSettings(name, old)
	if err != nil {
		return nil, err
	}
	j, err := newJudge(file, in, hook)
	if err != nil {
		return nil, err
	}
	p := &Plan{File: name, old: old}
	for _, tier := range native.Tiers {
		err := file.DeleteItems(tier.Key(), func(value gjson.Result) bool {
			item := j.judge(importer.Listed{Tier: tier, Text: cmp.Or(value.Str, value.Raw)})
			p.Items = append(p.Items, item)
			return item.Removed
		})
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
	}
	p.new = file.Bytes()
	return p, nil
}

// Changes reports whether any entry goes.
func (p *Plan) Changes() bool {
	return slices.ContainsFunc(p.Items, func(item Item) bool { return item.Removed })
}

// Outlines lists the entries before and after, one a line. The file's own lines could show a credential.
func (p *Plan) Outlines() (before, after string) {
	var all, kept strings.Builder
	for _, item := range p.Items {
		line := item.Tier.Key() + ": " + item.Shown
		if item.Removed {
			fmt.Fprintf(&all, "%s  # %s\n", line, item.Why)
		} else {
			fmt.Fprintln(&all, line)
			fmt.Fprintln(&kept, line)
		}
	}
	return all.String(), kept.String()
}

// Apply copies the file and then replaces it. The copy may hold credentials, so it is kept outside the project.
func (p *Plan) Apply() (backup string, err error) {
	state, err := folders.State("")
	if err != nil {
		return "", err
	}
	folder := filepath.Join(state, "backups")
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return "", err
	}
	folder, err = os.MkdirTemp(folder, time.Now().Format("20060102-150405-"))
	if err != nil {
		return "", err
	}
	backup = filepath.Join(folder, filepath.Base(p.File))
	if err := atomicfile.Write(backup, p.old, 0o600); err != nil {
		return "", err
	}
	if now, _ := bounded.ReadFile(p.File, bounded.MaxFile); !bytes.Equal(now, p.old) {
		return "", fmt.Errorf("%s changed meanwhile; run the command again", p.File)
	}
	return backup, atomicfile.Write(p.File, p.new, 0o600)
}

type judge struct {
	Hook
	fates    map[importer.Listed]importer.Fate
	anyCode  map[string]bool // the allows that audit finds
	exported func(native.Tier, string) bool
}

func newJudge(file *native.Settings, in importer.Installed, hook Hook) (j *judge, err error) {
	j = &judge{Hook: hook, anyCode: map[string]bool{}}
	j.exported, err = export.Generated(file)
	if err != nil {
		return nil, err
	}
	j.fates, err = importer.Fates(file, in, func(tier native.Tier, rule *compiler.Rule) bool {
		scopes := map[compiler.Layer]client.Scope{compiler.Managed: client.Managed, compiler.User: client.User, compiler.Project: client.Project}
		return j.reaches(scopes[rule.Source.Layer], tier)
	})
	if err != nil {
		return nil, err
	}
	findings, err := audit.Files(in.Policy, []*native.Settings{file})
	for _, f := range findings {
		j.anyCode[f.Entry] = j.anyCode[f.Entry] || f.Kind == audit.CodeExecution
	}
	return j, err
}

// reaches reports whether a hook or rule of this scope holds wherever, and for whomever, an entry of the file does.
func (h Hook) reaches(scope client.Scope, tier native.Tier) bool {
	// Others who share a project's file lose no protection with an allow.
	onlyHere := h.FileScope == client.Local || h.FileScope == client.Project && tier == native.Allow
	return onlyHere || scope == client.Managed || scope == h.FileScope
}

func (j *judge) judge(listed importer.Listed) Item {
	entry, _ := native.Parse(listed.Text) // a malformed one has no fate but LeftOut
	item := Item{Tier: listed.Tier, Shown: native.OneLine(entry.Redacted())}
	isAllow, fate := listed.Tier == native.Allow, j.fates[listed]
	switch {
	case j.exported(listed.Tier, listed.Text):
		item.Why = "`rulec export` wrote it; `export --with-hook` takes out what the hook does not need"
	case isAllow && entry.Redacted() != entry.Text:
		item.Removed, item.Why = true, "holds a credential"
	case isAllow && (fate == importer.AnyCode || j.anyCode[listed.Text]):
		item.Removed, item.Why = true, "runs any code"
	case fate == importer.LeftOut:
		item.Why = "import leaves it out"
	case j.FileScope == "":
		item.Why = "the file is not one that applies in this folder"
	case fate == importer.Missing:
		item.Why = "no installed, trusted rule says all of it wherever the file applies"
	case j.Obstacle != "":
		item.Why = j.Obstacle
	case !slices.ContainsFunc(j.Scopes, func(scope client.Scope) bool { return j.reaches(scope, listed.Tier) }):
		item.Why = "the hook is not installed wherever the file applies"
	case !isAllow && j.Weakness != "":
		item.Why = j.Weakness
	case listed.Tier == native.Deny && (entry.Tool == native.Read || entry.Tool == native.Edit || entry.Tool == "Grep"):
		item.Why = "a deny on a path also holds where no hook is called, as in the client's sandbox"
	case listed.Tier == native.Deny && !slices.Contains(j.Scopes, client.Managed):
		item.Why = "a deny also holds while hooks are switched off, and only a managed hook cannot be"
	default:
		item.Removed, item.Why = true, "in the policy"
	}
	return item
}
