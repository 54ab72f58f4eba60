package account

import (
	"strings"

	"golang.org/x/sys/windows"

	"rulec/runtime/action"
	"rulec/runtime/pattern"
)

func lookUp() action.Account {
	account := action.Account{User: pattern.Any, Groups: []pattern.Value{pattern.Any}}
	token := windows.GetCurrentProcessToken()
	if user, err := token.GetTokenUser(); err == nil {
		account.User = nameOf(user.User.Sid)
	}
	groups, err := token.GetTokenGroups()
	if err != nil {
		return account
	}
	account.Groups = nil
	for _, group := range groups.AllGroups() {
		// The token also lists its logon session and its integrity level, which are no groups.
		if group.Attributes&(windows.SE_GROUP_LOGON_ID|windows.SE_GROUP_INTEGRITY) == 0 {
			account.Groups = append(account.Groups, nameOf(group.Sid))
		}
	}
	return account
}

// nameOf gives lower case, since Windows ignores the case of names.
func nameOf(sid *windows.SID) pattern.Value {
	name, _, _, err := sid.LookupAccount("")
	if err != nil {
		return pattern.Any
	}
	return pattern.Literal(strings.ToLower(name))
}
