package compiler

// The codes of the errors, one for each kind of mistake. Other programs read them, so they never change.
const (
	Syntax         = "syntax"
	UnknownName    = "unknown-name"
	NameTaken      = "name-taken"
	BadSource      = "bad-source"
	BadRule        = "bad-rule"
	BadCondition   = "bad-condition"
	BadPattern     = "bad-pattern"
	BadCase        = "bad-case"
	BadDescription = "bad-description"
	BadSetting     = "bad-setting"
	PastLimit      = "past-limit"
)

// ErrorTitles says what each code is about.
func ErrorTitles() map[string]string {
	return map[string]string{
		Syntax:         "The text does not parse",
		UnknownName:    "Nothing has this name",
		NameTaken:      "The name is already in use",
		BadSource:      "A file or pack cannot be used",
		BadRule:        "A rule lacks an item, or has one that its tier cannot take",
		BadCondition:   "A condition is incomplete, or cannot stand here",
		BadPattern:     "A pattern or set is malformed, or can match nothing",
		BadCase:        "A case or conversation is malformed",
		BadDescription: "The description of a program or server is malformed",
		BadSetting:     "A block of settings or a profile is malformed",
		PastLimit:      "The policy is too large",
	}
}
