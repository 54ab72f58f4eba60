package transcript

// Said is what a person says other than by a plain prompt. Its Source is empty if a record holds nothing of the kind.
type Said struct {
	Message
	// Questions are the agent's, if the message answers them. They are not the person's words.
	Questions []string
	// Command names the slash command that the message calls, or is the text of.
	Command string
}

// The sources of a slash command's text, which follows the message that called it.
const (
	OwnCommand     Source = "own command"     // from the user's settings
	ProjectCommand Source = "project command" // from the repository or a plugin
)
