// OpenCode's plugin. No plugin can refuse a stop there, so a block is sent as a further prompt.

// The reviews under way. A prompt that is sent while `opencode run` exits loads this file again, and
// both copies have to see them.
const reviews = (globalThis.stopgateReviews ??= new Map());

export const Stopgate = async ({ client, directory }) => {
  const isHeadless = process.argv.includes("run");
  const busy = new Set();
  const runningCalls = new Map();

  // A subagent has a session of its own, and its calls count as those of the session that started it.
  async function rootOf(id) {
    // An error here would fail the agent's call.
    const session = await client.session.get({ path: { id } }).catch(() => ({}));
    const parent = session.data?.parentID;
    return parent ? rootOf(parent) : id;
  }

  async function lastMessage(id) {
    return (await client.session.messages({ path: { id }, query: { limit: 1 } })).data?.at(-1);
  }

  async function tell(message) {
    if (isHeadless) console.error(message);
    else await client.tui.showToast({ body: { message, variant: "warning", duration: 30_000 } });
  }

  async function send(event, id, fields) {
    const reply = await ask(event, { session_id: id, cwd: directory, ...fields });
    if (reply.systemMessage) await tell(reply.systemMessage);
    return reply;
  }

  async function endCall(event, callId) {
    const call = runningCalls.get(callId);
    if (runningCalls.delete(callId)) await send(event, call.session_id, call);
  }

  // A session also goes idle after Esc, an error, a denied call and a compaction.
  function endsTurn({ finish, error, summary, time }) {
    return time.completed && finish && finish !== "tool-calls" && !error && !summary;
  }

  async function review(id) {
    if ((await rootOf(id)) !== id) return;
    let last = await lastMessage(id);
    let wasSentBack = false;
    while (last && endsTurn(last.info)) {
      const { id: stopId, agent, providerID, modelID, variant } = last.info;
      const stop = { event_id: stopId, stop_hook_active: wasSentBack, last_assistant_message: textOf(last.parts) };
      const { reason } = await send("Stop", id, stop);
      // The user may have gone on to another turn during the review.
      wasSentBack = Boolean(reason) && (await lastMessage(id))?.info.id === stopId;
      if (reason && (isHeadless || !wasSentBack)) await tell(reason);
      if (wasSentBack) {
        const body = { agent, variant, model: { providerID, modelID }, parts: [{ type: "text", text: reason }] };
        await client.session.prompt({ path: { id }, body });
      }
      last = await lastMessage(id);
      if (last?.info.id !== stopId) continue;
      // The prompt did not arrive, so the user has to see the block.
      if (wasSentBack && !isHeadless) await tell(reason);
      return;
    }
  }

  function startReview(id) {
    const key = `${id} ${SETTINGS.hooks.Stop[0].command}`;
    if (reviews.has(key)) return;
    const done = review(id).catch((error) => tell(`stopgate: this turn was not reviewed: ${error}`));
    reviews.set(key, done.finally(() => reviews.delete(key)));
  }

  return {
    "chat.message": async ({ sessionID }, { message, parts }) => {
      // A prompt that is queued while the agent works is part of the running turn.
      if (busy.has(sessionID) || (await rootOf(sessionID)) !== sessionID) return;
      await send("UserPromptSubmit", sessionID, { event_id: message.id, prompt: textOf(parts) });
    },
    "tool.execute.before": async ({ tool, sessionID, callID }, { args }) => {
      const call = { session_id: await rootOf(sessionID), tool_name: tool, tool_use_id: callID, tool_input: args };
      runningCalls.set(callID, call);
      await send("PreToolUse", call.session_id, call);
    },
    "tool.execute.after": ({ callID }, result) => {
      return endCall(result?.metadata?.exit ? "PostToolUseFailure" : "PostToolUse", callID);
    },
    event: async ({ event: { type, properties } }) => {
      const { sessionID, status, part } = properties ?? {};
      if (type === "session.status" && status.type !== "idle") busy.add(sessionID);
      if (type === "message.part.updated" && part.state?.status === "error") {
        // A command in this state was denied or cut off, so it gets no end that would say that it ran.
        if (part.tool === "bash") runningCalls.delete(part.callID);
        else await endCall("PostToolUseFailure", part.callID);
      }
      if (type === "session.idle") {
        busy.delete(sessionID);
        startReview(sessionID);
      }
    },
    // `opencode run` exits as soon as the session is idle, and waits only for this.
    dispose: async () => {
      while (isHeadless && reviews.size > 0) await Promise.all(reviews.values());
    },
  };
};
