package runtime

import "rulec/runtime/redact"

// Redactor returns the redactor for the engine's policy. An argument is a credential if any layer says so,
// or std does: a policy that describes a program anew must not lay its passwords open.
func (e *Engine) Redactor() redact.Redactor {
	policies := e.Policies()
	if std := Std().policy; std.Hash() != e.policy.Hash() {
		policies = append(policies, std)
	}
	return redact.New(policies...)
}

// Redact removes the credentials from text that belongs to no policy.
func Redact(text string) string { return redact.New(Std().policy).Text(text) }
