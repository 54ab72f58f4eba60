package client

import (
	"os"
	"slices"

	"rulec/internal/support/collect"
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
	return c.visitedBy(func(guest *Client) bool { return guest.Guest.sent(fields) })
}

// likelyCaller returns the client that must understand the refusal of a payload that cannot be read.
func (c *Client) likelyCaller() *Client {
	return c.visitedBy(func(guest *Client) bool { return os.Getenv(guest.Guest.variable) != "" })
}

// visitedBy returns the first guest that passes a test, as it is while it runs this client's hook, or else this client.
func (c *Client) visitedBy(test func(guest *Client) bool) *Client {
	guest, found := collect.Find(c.Guests(), test)
	if !found {
		return c
	}
	visitor := *guest
	visitor.isVisiting = true
	return &visitor
}

// withAliases adds fields under the names that all clients share. Each pair is that name, and the client's own.
func withAliases(fields tool.Object, pairs ...[2]string) tool.Object {
	for _, pair := range pairs {
		if value := fields.Get(pair[1]); value.Exists() {
			fields.Set(pair[0], value.Raw)
		}
	}
	return fields
}
