package client

import (
	"os"
	"slices"

	"rulec/runtime/action"
	"rulec/runtime/tool"
)

// Guest says how to know a client that also runs the hooks in other clients' settings. It sends
// them its own payloads, and reads its own replies.
type Guest struct {
	// Hosts name the clients whose settings it reads.
	Hosts []string
	// AppendsPayload says that it may write the payload after a hook's command, as a here-document.
	AppendsPayload bool

	// sent reports whether a payload is this client's.
	sent func(fields tool.Object) bool
	// variable is set in its hooks' environment. Only a guest that cannot read its hosts' replies needs one.
	variable string
}

// Guests returns the clients that also run this one's hook.
func (c *Client) Guests() []*Client {
	return slices.DeleteFunc(slices.Concat(All, guestsOnly), func(other *Client) bool { return !slices.Contains(other.Guest.Hosts, c.Name) })
}

// caller returns the client that sent a payload to this one's hook.
func (c *Client) caller(fields tool.Object) *Client {
	for _, guest := range c.Guests() {
		if guest.Guest.sent(fields) {
			return guest.visiting()
		}
	}
	return c
}

// likelyCaller returns the client that must understand the refusal of a payload that cannot be read.
func (c *Client) likelyCaller() *Client {
	for _, guest := range c.Guests() {
		if os.Getenv(guest.Guest.variable) != "" {
			return guest.visiting()
		}
	}
	return c
}

// visiting returns the client as it is while it runs a host's hook.
func (c *Client) visiting() *Client {
	visitor := *c
	visitor.isVisiting = true
	return &visitor
}

// withAliases adds fields under the names that all clients share. Each pair is that name, and the client's own.
func withAliases(fields tool.Object, pairs ...[2]string) tool.Object {
	for _, pair := range pairs {
		if value := fields.Get(pair[1]); value.Exists() {
			fields = append(fields, action.Field{Name: pair[0], Value: value})
		}
	}
	return fields
}
