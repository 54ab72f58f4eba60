package action

import (
	"strings"

	"rulec/runtime/pattern"
)

// Selector says how a command picks the processes that it signals or lists.
type Selector struct {
	By SelectedBy
	// Keys are the ids, the ports or the pattern.
	Keys []string
	// Listening leaves out the clients that are connected to a port.
	Listening bool
}

// SelectedBy is what a Selector goes by.
type SelectedBy uint8

// The ways to pick processes.
const (
	ByUnknown     SelectedBy = iota
	ByJob                    // the shell's own jobs, as with `%1` and `$!`
	ByID                     // process ids
	ByPort                   // TCP ports
	ByName                   // a regexp on the program's name
	ByCommandLine            // a regexp on the whole command line
)

// Running is a process of this machine.
type Running struct {
	Program string
	// Started says that the conversation started it.
	Started bool
	// Serves is its working folder, if it or a process of its job listens on a port.
	Serves string
}

// ProcessFacts returns the values of `process`: what a command signals, or what listens on the port of a request.
func (c *Call) ProcessFacts(a *Action) (facts []pattern.Value) {
	selectors := a.selectors()
	if a.Request != nil {
		selectors = []*Selector{{By: ByPort, Keys: a.Ports(), Listening: true}}
	}
	for _, selector := range selectors {
		found := c.find(selector, a)
		for _, p := range found {
			facts = append(facts, c.owner(p)+" "+pattern.Literal(p.Program))
		}
		switch {
		case len(found) > 0:
		case selector.By == ByJob:
			facts = append(facts, "job")
		case selector.By == ByPort:
			facts = append(facts, "port")
		default:
			facts = append(facts, "unknown")
		}
	}
	return facts
}

func (a *Action) selectors() []*Selector {
	if a.Kind != Run {
		return nil
	}
	return a.Command.Signals
}

func (c *Call) find(selector *Selector, a *Action) []Running {
	if c.Place.Running == nil || !a.Local() || selector.By <= ByJob {
		return nil
	}
	return c.Place.Running(*selector)
}

func (c *Call) owner(p Running) pattern.Value {
	switch {
	case p.Started:
		return "started"
	case p.Serves != "" && pattern.Inside(c.Place.Spelling(p.Serves), c.Roots.Project...):
		return "server"
	}
	return "other"
}

// Ports returns the ports that a request may go to, or by which a command picks processes. One may be partly unknown.
func (a *Action) Ports() (ports []string) {
	for _, selector := range a.selectors() {
		if selector.By == ByPort {
			ports = append(ports, selector.Keys...)
		}
	}
	if a.Request == nil {
		return ports
	}
	for _, url := range expandURL(string(a.Request.URL)) {
		ports = append(ports, splitURL(url).port())
	}
	return ports
}

// port takes a URL without a scheme for HTTP, as curl does.
func (u urlParts) port() string {
	_, port := u.hostAndPort()
	switch {
	case !pattern.Value(u.authority).Known() && port == "":
		return string(pattern.Any)
	case port != "":
		return strings.TrimLeft(port, "0")
	case u.scheme == "":
		return "80"
	}
	return defaultPort(strings.ToLower(u.scheme))
}
