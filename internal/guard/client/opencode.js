// Written by `rulec install opencode`. It puts each tool call to rulec's hook, and refuses the call unless the hook answers.
import { spawn } from "node:child_process"
import { randomUUID } from "node:crypto"

const hook = RULEC_HOOK
const timeout = 60_000
const occasion = Symbol.for("rulec.occasion") // the same for each copy of this plugin that sees a call

function ask(payload) {
  return new Promise((resolve, reject) => {
    const child = spawn(hook[0], hook.slice(1), { cwd: payload.cwd, timeout, killSignal: "SIGKILL", windowsHide: true })
    const stdout = []
    const stderr = []
    child.stdout.on("data", (chunk) => stdout.push(chunk))
    child.stderr.on("data", (chunk) => stderr.push(chunk))
    child.stdin.on("error", () => {}) // the exit status tells of it
    child.on("error", reject)
    child.on("close", (status, signal) => {
      if (status === 0) resolve(Buffer.concat(stdout).toString())
      else reject(new Error(`it ended with ${signal ?? status}. ${Buffer.concat(stderr)}`))
    })
    child.stdin.end(JSON.stringify(payload))
  }).then(JSON.parse)
}

export const Rulec = async ({ client, directory, worktree }) => {
  let config = {}
  const sessions = new Map()

  // A subagent has a session of its own. What the user forbade belongs to the session at the top.
  async function locate(id) {
    if (!sessions.has(id)) {
      const { data } = await client.session.get({ path: { id }, throwOnError: true })
      const parent = data.parentID && (await locate(data.parentID))
      sessions.set(id, parent ? { ...parent, agent_id: id, agent_type: data.agent } : { session_id: id })
    }
    return sessions.get(id)
  }

  async function tell(event, input, output, fields) {
    output[occasion] ??= randomUUID()
    const common = { hook_event_name: event, cwd: directory, occasion: output[occasion], entry: import.meta.url }
    return ask({ ...common, ...(await locate(input.sessionID)), ...fields })
  }

  return {
    config: async (loaded) => {
      config = loaded
    },

    "chat.message": async (input, output) => {
      const typed = output.parts.filter((part) => part.type === "text" && !part.synthetic)
      const prompt = typed.map((part) => part.text).join("\n")
      // If the hook is broken, the calls that follow are refused, and say why.
      const reply = await tell("chat.message", input, output, { prompt }).catch(() => null)
      if (reply?.decision === "block") throw new Error(reply.reason)
    },

    "tool.execute.before": async (input, output) => {
      const reply = await tell("tool.execute.before", input, output, {
        tool_name: input.tool,
        tool_input: output.args,
        tool_use_id: input.callID,
        worktree,
        mcp_servers: Object.keys(config.mcp ?? {}),
        permissions: [config, ...Object.values(config.agent ?? {})].map((scope) => scope?.permission),
      }).catch((error) => {
        throw new Error(`rulec: the hook failed, so the call is refused: ${error?.message ?? JSON.stringify(error)}`)
      })
      if (reply?.decision !== "pass") throw new Error(reply?.reason ?? "rulec: the hook gave no decision, so the call is refused")
      if (reply.command) output.args.command = reply.command
    },
  }
}
