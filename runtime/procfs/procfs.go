// Package procfs finds the processes that a command would signal, in Linux's /proc.
package procfs

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"rulec/internal/support/collect"
	"rulec/runtime/action"
)

// Table is one look at the machine's processes. It reads nothing until it is asked, and finds none on other systems.
type Table struct {
	// ClientVariable, if set, names the variable that holds the id of the agent's client. What the client starts inherits it.
	ClientVariable string

	processes map[string]*process
	sockets   []socket // nil until they are needed, since the kernel takes milliseconds to list them
}

type process struct {
	id, parent, group, name string
	descriptors             []string // what each one leads to
}

type socket struct {
	link          string // as a descriptor shows it
	local, remote string // ports
	listens       bool
}

// Find returns the processes that a selector picks.
func (t *Table) Find(selector action.Selector) (found []action.Running) {
	picks := t.picker(selector)
	if picks == nil {
		return nil
	}
	if t.processes == nil {
		t.processes = readProcesses()
	}
	for _, p := range t.processes {
		if picks(p) {
			found = append(found, t.describe(p))
		}
	}
	return found
}

// picker returns nil if no process can be picked.
func (t *Table) picker(selector action.Selector) func(*process) bool {
	switch selector.By {
	case action.ByID:
		return func(p *process) bool { return slices.Contains(selector.Keys, p.id) }
	case action.ByPort:
		links := t.links(func(s socket) bool {
			return slices.Contains(selector.Keys, s.local) || !selector.Listening && slices.Contains(selector.Keys, s.remote)
		})
		if len(links) == 0 {
			return nil
		}
		return func(p *process) bool { return p.holds(links) }
	}
	expression, err := regexp.Compile(selector.Keys[0])
	return func(p *process) bool {
		text := p.name
		if selector.By == action.ByCommandLine {
			text = p.commandLine()
		}
		return err == nil && expression.MatchString(text)
	}
}

func (t *Table) links(wanted func(socket) bool) (links []string) {
	if t.sockets == nil {
		t.sockets = readSockets()
	}
	for _, s := range t.sockets {
		if wanted(s) {
			links = append(links, s.link)
		}
	}
	return links
}

func (t *Table) describe(p *process) action.Running {
	program, _ := os.Readlink(p.file("exe")) // another user's cannot be read
	running := action.Running{Program: p.name}
	if program != "" {
		running.Program = filepath.Base(strings.TrimSuffix(program, " (deleted)"))
	}
	// The guard and all that it runs under, the client among them, are nobody's to end.
	if program == "" || t.descends(t.processes[strconv.Itoa(os.Getpid())], p.id) {
		return running
	}
	if client := os.Getenv(t.ClientVariable); client != "" {
		environment := strings.Split(read(p.file("environ")), "\x00")
		running.Started = t.descends(p, client) || slices.Contains(environment, t.ClientVariable+"="+client)
	}
	if t.groupListens(p.group) {
		running.Serves, _ = os.Readlink(p.file("cwd"))
	}
	return running
}

// descends reports whether p is the process with an id, or one below it.
func (t *Table) descends(p *process, id string) bool {
	// The table was not read in one moment, so its parents may form a ring.
	for range len(t.processes) {
		if p == nil || p.id == id {
			return p != nil
		}
		p = t.processes[p.parent]
	}
	return false
}

// groupListens covers the whole job of a server, such as npm, its shell and vite.
func (t *Table) groupListens(group string) bool {
	listeners := t.links(func(s socket) bool { return s.listens })
	for _, p := range t.processes {
		if p.group == group && p.holds(listeners) {
			return true
		}
	}
	return false
}

func (p *process) file(name string) string { return "/proc/" + p.id + "/" + name }

// commandLine is the name for a process that has none, as it is to pgrep.
func (p *process) commandLine() string {
	if line := strings.TrimRight(read(p.file("cmdline")), "\x00"); line != "" {
		return strings.ReplaceAll(line, "\x00", " ")
	}
	return p.name
}

func (p *process) holds(links []string) bool {
	if len(links) > 0 && p.descriptors == nil {
		p.descriptors = []string{}
		for _, number := range names(p.file("fd")) {
			link, _ := os.Readlink(p.file("fd/" + number))
			p.descriptors = append(p.descriptors, link)
		}
	}
	return slices.ContainsFunc(links, func(link string) bool { return slices.Contains(p.descriptors, link) })
}

func readProcesses() map[string]*process {
	processes := map[string]*process{}
	for _, id := range names("/proc") {
		if id[0] < '0' || id[0] > '9' {
			continue
		}
		// It reads `id (name) state parent group …`, and the name may hold anything.
		stat := read("/proc/" + id + "/stat")
		first, last := strings.IndexByte(stat, '('), strings.LastIndexByte(stat, ')')
		if fields := strings.Fields(stat[last+1:]); first >= 0 && last > first && len(fields) > 2 {
			processes[id] = &process{id: id, name: stat[first+1 : last], parent: fields[1], group: fields[2]}
		}
	}
	return processes
}

func readSockets() []socket {
	const local, remote, state, inode, listening = 1, 2, 3, 9, "0A"
	sockets := []socket{}
	for line := range strings.Lines(read("/proc/net/tcp") + read("/proc/net/tcp6")) {
		if fields := strings.Fields(line); len(fields) > inode && strings.HasSuffix(fields[0], ":") {
			sockets = append(sockets, socket{
				link: "socket:[" + fields[inode] + "]", local: port(fields[local]), remote: port(fields[remote]), listens: fields[state] == listening,
			})
		}
	}
	return sockets
}

// port returns that of an address such as 0100007F:0BB8, in decimal.
func port(address string) string {
	_, digits, _ := strings.Cut(address, ":")
	number, _ := strconv.ParseUint(digits, 16, 16)
	return strconv.FormatUint(number, 10)
}

// read and names give nothing for a process that has ended, or that is another user's.
func read(file string) string {
	text, _ := os.ReadFile(file)
	return string(text)
}

func names(dir string) []string {
	entries, _ := os.ReadDir(dir)
	return collect.Map(entries, os.DirEntry.Name)
}
