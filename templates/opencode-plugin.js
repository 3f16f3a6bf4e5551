// Installed by okf-memory. It passes OpenCode's events to `okf hook`, which decides everything.
import { execFile } from "node:child_process";
import { fileURLToPath } from "node:url";

const PYTHON = process.env.OKF_PYTHON || "python3";
const LAUNCHER = fileURLToPath(new URL("../../.agents/scripts/okf.py", import.meta.url));
const CHANGING_TOOLS = ["write", "edit", "apply_patch", "patch", "bash"];
const TIMEOUT_MS = 180_000;
const NOT_STARTED =
  "okf: holds are not being enforced. Its hook did not run. " +
  "Install Python 3.11 or newer, or run okf doctor.";

/** Resolves to okf's reply. A failure must not throw, as that would block the agent's call. */
function runHook(payload) {
  // okf knows by this text that the plugin is installed.
  const words = [LAUNCHER, ..."hook --client opencode".split(" ")];
  return new Promise((resolve, reject) => {
    const options = { cwd: payload.cwd, timeout: TIMEOUT_MS };
    const child = execFile(PYTHON, words, options, (error, output) => {
      if (error) reject(error);
      else resolve(output);
    });
    child.stdin.on("error", () => {});
    child.stdin.end(JSON.stringify(payload));
  })
    .then((output) => JSON.parse(output || "{}"))
    .then((reply) => ({ ...reply, ...reply.hookSpecificOutput }))
    .catch(() => ({ hasFailed: true }));
}

export const OkfMemory = async ({ client, directory }) => {
  const sessions = new Map();
  const endingTurns = new Set();
  let isClosing = false;

  /** What we keep about a session. A subagent's is a child of the conversation's. */
  async function sessionOf(id) {
    if (!sessions.has(id)) {
      const found = await client.session.get({ path: { id } }).catch(() => ({}));
      const parent = found.data?.parentID;
      const origin = { session_id: id };
      if (parent) {
        origin.session_id = (await sessionOf(parent)).origin.session_id;
        origin.agent_id = id;
      }
      sessions.set(id, { origin, brief: null, hasUnread: false, wasResumed: false });
    }
    return sessions.get(id);
  }

  async function send(session, event, fields) {
    const payload = { ...session.origin, cwd: directory, hook_event_name: event, ...fields };
    const reply = await runHook(payload);
    if (reply.hasFailed && event === "SessionStart") {
      reply.additionalContext = reply.systemMessage = NOT_STARTED;
    }
    if (reply.systemMessage) {
      const body = { message: reply.systemMessage, variant: "warning", duration: 15_000 };
      client.tui.showToast({ body }).catch(() => {});
    }
    session.hasUnread ||= Boolean(reply.additionalContext || reply.permissionDecision);
    return reply;
  }

  async function sendCall(event, call, args) {
    const fields = { tool_name: call.tool, tool_input: args, tool_use_id: call.callID };
    return send(await sessionOf(call.sessionID), event, fields);
  }

  async function endTurn(id) {
    const session = await sessionOf(id);
    const stop = { stop_hook_active: session.wasResumed, last_assistant_message: session.answer };
    const reply = await send(session, "Stop", stop);
    session.wasResumed = reply.decision === "block";
    if (isClosing) {
      // `opencode run` gives the agent no further turn, so the person is told.
      if (reply.systemMessage) console.error(reply.systemMessage);
      if (reply.reason) {
        console.error(`okf: the agent stopped before reading this.\n${reply.reason}`);
      }
    } else if (session.wasResumed) {
      const parts = [{ type: "text", text: reply.reason, synthetic: true }];
      await client.session.promptAsync({ path: { id }, body: { ...session.settings, parts } });
    }
  }

  return {
    // This runs before each request to the model, which then reads all that we have said.
    "experimental.chat.system.transform": async ({ sessionID }, { system }) => {
      if (!sessionID) return;
      const session = await sessionOf(sessionID);
      if (session.hasUnread) await send(session, "PostToolBatch");
      session.brief ??= send(session, "SessionStart", { source: session.source });
      const { additionalContext } = await session.brief;
      if (additionalContext) system.push(additionalContext);
      session.hasUnread = false;
    },

    "chat.message": async ({ sessionID, agent, model }, { parts }) => {
      const session = await sessionOf(sessionID);
      session.settings = { agent, model };
      session.wasStopped = false;
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic);
      if (!typed.length) return;
      const prompt = typed.map((part) => part.text).join("\n");
      const { additionalContext: text } = await send(session, "UserPromptSubmit", { prompt });
      // A synthetic part goes to the model, and is not shown as the person's words.
      if (text) parts.push({ ...typed[0], id: `${typed[0].id}okf`, text, synthetic: true });
    },

    "tool.execute.before": async (call, { args }) => {
      if (!CHANGING_TOOLS.includes(call.tool)) return;
      const reply = await sendCall("PreToolUse", call, args);
      if (reply.permissionDecision === "deny") throw new Error(reply.permissionDecisionReason);
    },

    "tool.execute.after": async (call, result) => {
      if (!result || ![...CHANGING_TOOLS, "read"].includes(call.tool)) return;
      const reply = await sendCall("PostToolUse", call, call.args);
      if (reply.additionalContext) result.output += `\n\n${reply.additionalContext}`;
    },

    "experimental.text.complete": async ({ sessionID }, { text }) => {
      (await sessionOf(sessionID)).answer = text;
    },

    event: async ({ event: { type, properties } }) => {
      if (!sessions.has(properties?.sessionID)) return;
      const session = sessions.get(properties.sessionID);
      if (type === "session.compacted") Object.assign(session, { brief: null, source: "compact" });
      // An agent that the person has stopped must not be made to go on.
      if (type === "session.error") session.wasStopped = true;
      if (type === "session.idle" && !session.wasStopped) {
        const ending = endTurn(properties.sessionID).catch(() => {});
        endingTurns.add(ending);
        await ending;
        endingTurns.delete(ending);
      }
    },

    dispose: async () => {
      isClosing = true;
      await Promise.all(endingTurns);
    },
  };
};
