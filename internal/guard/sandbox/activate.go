package sandbox

// An activation script is a file of the project, so the call's own shell must not run it. That shell gets only what
// activating means. Each confined command then runs the script inside its sandbox, for what a person has added to it.

// activated names the script to the launcher.
const activated = "RULEC_ACTIVATED"

// activateFunction is written before `source FILE`, and so gets those two words.
const activateFunction = `rulec_activate() { [[ -f $2 ]] || { echo "$2: No such file or directory" >&2; return 1; }; ` +
	`case $2 in /*) ` + activated + `=$2;; *) ` + activated + `=$PWD/${2#./};; esac; rulec_path=${rulec_path-$PATH}; ` +
	`export ` + activated + ` VIRTUAL_ENV="${` + activated + `%/*/*}" PATH="${` + activated + `%/*}:$PATH"; ` +
	`deactivate() { PATH=$rulec_path; unset VIRTUAL_ENV ` + activated + `; }; }`

// afterActivation returns a command that first runs the activation script, if the call has named one.
// Variables that are set already win, since the call may have set them after it.
func afterActivation(command Command) Command {
	if command.get(activated) != "" {
		const script = `rulec_set=$(export -p); . "$` + activated + `" </dev/null >&2; eval "$rulec_set" 2>/dev/null; exec -- "$@"`
		command.Args = append([]string{"bash", "-c", script, "bash"}, command.Args...)
	}
	return command
}
