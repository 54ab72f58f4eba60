package program

import (
	"strings"

	"rulec/runtime/action"
	"rulec/runtime/bytecode"
	"rulec/runtime/pattern"
)

// isRemote reports whether what is copied names another machine: `host:path`, or a URL.
func (c *invocation) isRemote(location pattern.Value) bool {
	host, _, found := strings.Cut(string(location), ":")
	return c.Behavior.Has(bytecode.Remote) && found && host != "" && !strings.Contains(host, "/") &&
		(c.Call.Place.OS != "windows" || !action.HasDrive(string(location)))
}

// requests adds the program's contacts with other machines. They carry all that it has taken in so far.
func (c *invocation) requests() {
	method, sends := c.method()
	carried := c.inputs
	for i := range c.Bindings {
		b := &c.Bindings[i]
		a := c.NewAction(action.Send, "")
		a.Command, a.From = c.command, carried
		copies := b.Role == bytecode.RoleSource || b.Role == bytecode.RoleTarget
		url, verb := b.Value, pattern.Any
		if b.Splits {
			url = pattern.Any
		}
		switch {
		case b.Role == bytecode.RoleFetch:
			verb = method
			if !sends {
				a.Kind = action.Fetch
			}
		case b.Role == bytecode.RoleRead && isWebAddress(b.Value):
			// Many programs take a URL in place of a file, as `kubectl -f` and `pandoc` do.
			a.Kind, a.From, verb = action.Fetch, b.From, "GET"
		case b.Role == bytecode.RoleSend:
			if sends {
				verb = method
			}
		case b.Role == bytecode.RoleHost:
			a.Standing = max(a.Standing, action.Incidental)
		case copies && c.isRemote(b.Value):
			if b.Role == bytecode.RoleSource {
				a.Kind = action.Fetch
			}
			if host, rest, _ := strings.Cut(string(url), ":"); !strings.HasPrefix(rest, "//") {
				url = pattern.Value(host)
			}
		case copies && c.Behavior.Has(bytecode.Remote) && strings.HasPrefix(string(url), string(pattern.Any)):
			// It may be a path or a host, and has been added as a path already.
		default:
			continue
		}
		c.inputs = action.Flow(c.inputs, c.Call.AddRequest(a, url, verb)...)
	}
	c.readCookies()
}

func isWebAddress(value pattern.Value) bool {
	scheme, _, found := strings.Cut(string(value), "://")
	return found && (strings.EqualFold(scheme, "https") || strings.EqualFold(scheme, "http"))
}

// readCookies comes after the requests, since a server is given only the cookies that it set.
func (c *invocation) readCookies() {
	for _, b := range c.bound(bytecode.RoleCookies) {
		name, marked := strings.CutPrefix(string(b.Value), "@")
		if marked || name != "" && !strings.Contains(name, "=") {
			c.read(b, pattern.Value(name))
		}
	}
}

// method returns the request's method, and whether the request gives data or may change something.
func (c *invocation) method() (method pattern.Value, sends bool) {
	method, sends = "GET", c.Behavior.Has(bytecode.Sends) || c.Has(bytecode.RoleData, bytecode.RoleUpload)
	if sends {
		method = "POST"
	}
	for _, b := range c.bound(bytecode.RoleMethod) {
		method = pattern.Value(strings.ToUpper(string(b.Value)))
		sends = sends || method != "GET" && method != "HEAD"
	}
	return method, sends
}
