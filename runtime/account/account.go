// Package account finds who this process runs as. It asks the system, and never a variable, since a repository
// can set those for the hook. It is apart from package disk because it may start a program, which the engine never does.
package account

import (
	"sync"

	"rulec/runtime/action"
)

var (
	once  sync.Once
	found action.Account
)

// Current returns the user and their groups. It is meant for Place.Account.
func Current() action.Account {
	once.Do(func() { found = lookUp() })
	return found
}
