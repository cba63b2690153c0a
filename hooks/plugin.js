import { execFile } from "node:child_process";

// Runs the hook of an event and resolves to its reply. It never rejects, since a client may deny a
// tool call when a plugin fails.
function ask(event, payload, signal) {
  const [hook] = SETTINGS.hooks[event];
  if (hook.matcher && !hook.matcher.split("|").includes(payload.tool_name)) return {};
  const [shell, ...words] =
    process.platform === "win32"
      ? ["powershell", "-NoProfile", "-Command", hook.powershell]
      : ["/bin/sh", "-c", hook.command];
  return new Promise((resolve, reject) => {
    const options = { timeout: hook.timeout * 1000, signal, windowsHide: true };
    const child = execFile(shell, words, options, (error, out) => (error ? reject(error) : resolve(out)));
    // With the binary missing, nothing reads the payload.
    child.stdin.on("error", () => {});
    child.stdin.end(JSON.stringify({ hook_event_name: event, ...payload }));
  })
    .then((out) => JSON.parse(out.trim() || "{}"))
    .catch(() => {
      const cause = signal?.aborted ? "you pressed Esc" : "its hook failed";
      const systemMessage = `stopgate: this turn was not reviewed: ${cause}; \`stopgate check\` reviews it`;
      return event === "Stop" ? { systemMessage } : {};
    });
}

function textOf(parts = []) {
  const texts = parts.filter((part) => part.type === "text" && !part.synthetic);
  return texts.map((part) => part.text).join("\n");
}
