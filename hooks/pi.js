// Pi's extension. It passes events to stopgate, and turns a block into a message that continues the run.
export default function stopgate(pi) {
  let wasSentBack = false;
  let lastMessage = "";

  async function send(event, ctx, fields, signal) {
    const session = ctx.sessionManager;
    const reply = await ask(event, { session_id: session.getSessionId(), cwd: ctx.cwd, ...fields }, signal);
    if (reply.systemMessage && ctx.hasUI) ctx.ui.notify(reply.systemMessage, "warning");
    else if (reply.systemMessage) console.error(reply.systemMessage);
    return reply;
  }

  // Pi waits for the review, and has no signal for an Esc during it.
  async function review(ctx, stop) {
    const escape = new AbortController();
    const stopListening = ctx.ui.onTerminalInput((keys) => {
      if (/^\x1b(\[27(;1)?u)?$/.test(keys)) escape.abort();
    });
    ctx.ui.setStatus("stopgate", "stopgate is reviewing the turn");
    const reply = await send("Stop", ctx, stop, escape.signal);
    ctx.ui.setStatus("stopgate", undefined);
    stopListening();
    return reply;
  }

  // A session only grows, so its length tells one prompt or stop from the next.
  const eventId = (ctx) => String(ctx.sessionManager.getEntries().length);
  const call = (event) => ({ tool_name: event.toolName, tool_use_id: event.toolCallId, tool_input: event.input });

  pi.on("before_agent_start", async (event, ctx) => {
    wasSentBack = false;
    const reply = await send("UserPromptSubmit", ctx, { event_id: eventId(ctx), prompt: event.prompt });
    const content = reply.hookSpecificOutput?.additionalContext;
    if (content) return { message: { customType: "stopgate", content, display: false } };
  });
  pi.on("tool_call", async (event, ctx) => {
    await send("PreToolUse", ctx, call(event));
  });
  pi.on("tool_result", async (event, ctx) => {
    await send(event.isError ? "PostToolUseFailure" : "PostToolUse", ctx, call(event));
  });
  pi.on("message_end", ({ message }) => {
    if (message.role === "assistant") lastMessage = textOf(message.content);
  });
  pi.on("agent_before_settle", async (event, ctx) => {
    if (event.outcome !== "completed") return;
    const stop = { event_id: eventId(ctx), stop_hook_active: wasSentBack, last_assistant_message: lastMessage };
    const { reason } = await review(ctx, stop);
    if (!reason) return;
    wasSentBack = true;
    const entry = { type: "custom_message", customType: "stopgate", content: reason, display: true };
    return { entries: [...event.entries, entry], continue: true };
  });
}
