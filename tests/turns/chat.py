"""OpenAI's chat API and Gemini's, in which a block's reason arrives as a plain prompt."""

import json
import re
from collections.abc import Iterator

from scenario import Json

REASON = re.compile(r"^BLOCK: .*about to read\.", re.DOTALL | re.MULTILINE)


def message(role: str, parts: str | list[Json] | None) -> Json:
    """In the shape that a script reads."""
    text = parts if isinstance(parts, str) else "\n".join(p.get("text", "") for p in parts or [])
    if role == "user" and (reason := REASON.search(text)):
        text = f"Stop hook feedback:\n{reason[0]}"
    return {"role": "assistant" if role == "model" else role, "content": text}


def messages(request: Json) -> list[Json]:
    if "contents" in request:
        return [message(item["role"], item["parts"]) for item in request["contents"]]
    spoken = [item for item in request["messages"] if item["role"] != "system"]
    return [message(item["role"], item.get("content")) for item in spoken]


def openai_events(text: str, calls: tuple[Json, ...]) -> Iterator[Json]:
    delta: Json = {"role": "assistant", "content": text}
    for index, call in enumerate(calls):
        function = {"name": call["name"], "arguments": json.dumps(call["input"])}
        entry = {"index": index, "id": call["id"], "type": "function", "function": function}
        delta.setdefault("tool_calls", []).append(entry)
    chunk = {"id": "chat", "object": "chat.completion.chunk", "created": 0, "model": "scripted"}
    end = {"index": 0, "delta": {}, "finish_reason": "tool_calls" if calls else "stop"}
    usage = {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110}
    yield {**chunk, "choices": [{"index": 0, "delta": delta, "finish_reason": None}]}
    yield {**chunk, "choices": [end], "usage": usage}


def gemini_events(text: str, calls: tuple[Json, ...]) -> Iterator[Json]:
    parts: list[Json] = [{"functionCall": {"name": c["name"], "args": c["input"]}} for c in calls]
    content = {"role": "model", "parts": parts or [{"text": text}]}
    yield {"candidates": [{"content": content, "finishReason": "STOP"}]}
