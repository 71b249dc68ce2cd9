"""A scripted stand-in for the Messages API, on loopback only.

A marker word in the newest user prompt picks the answer (N = seconds):

  (none)         plain reply: "Mock reply."
  MOCK_SAY text  reply with the rest of that line; if the caller asked for
                 structured output (--json-schema), the text must be JSON
  MOCK_SLOW[=N]  stream a reply for N seconds (default 10)
  MOCK_ASK       Bash call that needs approval (touch approved.txt)
  MOCK_LONG[=N]  Bash call that runs without approval (sleep N, default 15)
  MOCK_BG[=N]    the same as a background task; the turn ends at once
  MOCK_WRITE     Write notes.txt in the session's directory
  MOCK_EDIT      Read, then Edit, README.md ("hello" becomes "goodbye")
  MOCK_QUESTION  ask the user a multiple-choice question
  MOCK_AGENT     start a sub-agent
  MOCK_429       HTTP 429 rate_limit_error, not to be retried

Each request adds one JSON line to the log: time, path, kind, model, key,
session, prompt, tools, messages. kind is "turn" (a conversation step), "title"
(the client naming the session), "side" (any other model call) or "other" (not
a model call).
"""

import argparse
import json
import re
import time
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

REMINDER = re.compile(r"<system-reminder>.*?</system-reminder>", re.S)


def blocks(content):
    return [{"type": "text", "text": content}] if isinstance(content, str) else content or []


def newest_prompt(messages):
    """Return the newest typed text and the number of tool results after it."""
    results = 0
    for message in reversed(messages):
        if message["role"] != "user":
            continue
        for block in reversed(blocks(message["content"])):
            if block["type"] == "tool_result":
                results += 1
            elif typed := REMINDER.sub("", block.get("text", "")).strip():
                return typed, results
    return "", results


def seconds(prompt, marker, default):
    found = re.search(marker + r"=(\d+)", prompt)
    return int(found[1]) if found else default


def text(words):
    return {"type": "text", "text": words}


def tool(name, **arguments):
    return {"type": "tool_use", "id": "toolu_" + uuid.uuid4().hex[:20], "name": name, "input": arguments}


def steps(prompt, tools, cwd):
    """The content blocks to answer with, one per round trip."""
    if said := re.search(r"MOCK_SAY (.*)", prompt):
        if "StructuredOutput" in tools:
            return [tool("StructuredOutput", **json.loads(said[1]))]
        return [text(said[1])]
    if "MOCK_ASK" in prompt:
        return [tool("Bash", command="touch approved.txt", description="Create a file")]
    if "MOCK_LONG" in prompt:
        return [tool("Bash", command=f"sleep {seconds(prompt, 'MOCK_LONG', 15)}", description="Wait")]
    if "MOCK_BG" in prompt:
        command = f"sleep {seconds(prompt, 'MOCK_BG', 15)}"
        return [tool("Bash", command=command, description="Wait in the background", run_in_background=True)]
    if "MOCK_WRITE" in prompt:
        return [tool("Write", file_path=f"{cwd}/notes.txt", content="a note\n")]
    if "MOCK_EDIT" in prompt:
        path = f"{cwd}/README.md"
        return [
            tool("Read", file_path=path),
            tool("Edit", file_path=path, old_string="hello", new_string="goodbye"),
        ]
    if "MOCK_QUESTION" in prompt:
        options = [{"label": name, "description": name} for name in ("Red", "Blue")]
        question = {"question": "Which colour?", "header": "Colour", "options": options, "multiSelect": False}
        return [tool("AskUserQuestion", questions=[question])]
    if "MOCK_AGENT" in prompt:
        return [tool("Agent", description="Look around", prompt="Say hello", subagent_type="general-purpose")]
    return [text("Mock reply.")]


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *args):
        pass

    def do_POST(self):
        raw = self.rfile.read(int(self.headers.get("content-length", 0))).decode()
        body = json.loads(raw or "{}")
        prompt, results = newest_prompt(body.get("messages", []))
        tools = [entry.get("name") for entry in body.get("tools", [])]
        schema = body.get("output_config", {}).get("format", {}).get("schema", {})
        if self.path.split("?")[0] != "/v1/messages":
            kind = "other"
        elif "title" in schema.get("properties", {}):
            kind = "title"
        elif prompt.startswith(("[SUGGESTION MODE", "CRITICAL: Respond with TEXT ONLY")):
            kind = "side"  # next-prompt suggestions and /compact
        else:
            kind = "turn"
        entry = {
            "time": time.time(),
            "path": self.path,
            "kind": kind,
            "model": body.get("model"),
            "key": self.headers.get("x-api-key"),
            "session": self.headers.get("x-claude-code-session-id"),
            "prompt": prompt[:2000],
            "tools": len(tools),
            "messages": len(body.get("messages", [])),
        }
        with open(self.server.log_path, "a") as log:
            log.write(json.dumps(entry | ({"body": body} if self.server.bodies else {})) + "\n")

        if kind == "other":
            return (
                self.send_json(200, {"input_tokens": 100})
                if "count_tokens" in self.path
                else self.send_json(404, {})
            )
        if kind == "title":
            words = re.sub(
                r"<[^>]*>|MOCK_\S+", " ", prompt.split("<session>")[-1].split("</session>")[0]
            ).split()
            return self.answer(body, text(json.dumps({"title": "About " + " ".join(words[:4])})))
        if kind == "side":
            return self.answer(body, text("Mock summary."))
        if "MOCK_429" in prompt:
            error = {
                "type": "error",
                "error": {"type": "rate_limit_error", "message": "Mock rate limit reached."},
            }
            return self.send_json(429, error, {"x-should-retry": "false"})
        cwd = (re.findall(r"[Ww]orking directory: ([^\\\"]+)", raw) or ["."])[-1]
        script = steps(prompt, tools, cwd)
        block = script[results] if results < len(script) else text("Mock done.")
        return self.answer(body, block, seconds(prompt, "MOCK_SLOW", 10) if "MOCK_SLOW" in prompt else 0)

    do_GET = do_HEAD = do_POST

    def send_json(self, status, payload, headers=None):
        self.send_response(status)
        for name, value in {"content-type": "application/json", **(headers or {})}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(json.dumps(payload).encode())

    def event(self, kind, **fields):
        self.wfile.write(f"event: {kind}\ndata: {json.dumps({'type': kind, **fields})}\n\n".encode())

    def answer(self, body, block, slow=0):
        is_text = block["type"] == "text"
        stop = "end_turn" if is_text else "tool_use"
        message = {
            "id": "msg_" + uuid.uuid4().hex[:20],
            "type": "message",
            "role": "assistant",
            "model": body.get("model"),
            "content": [],
            "stop_reason": None,
            "stop_sequence": None,
            "usage": {"input_tokens": 100, "output_tokens": 10},
        }
        if not body.get("stream"):
            return self.send_json(200, message | {"content": [block], "stop_reason": stop})
        self.send_response(200)
        self.send_header("content-type", "text/event-stream")
        self.end_headers()
        try:
            self.event("message_start", message=message)
            self.event(
                "content_block_start", index=0, content_block=text("") if is_text else block | {"input": {}}
            )
            for tick in range(slow if is_text else 0):
                self.event(
                    "content_block_delta", index=0, delta={"type": "text_delta", "text": f"tick {tick}\n"}
                )
                time.sleep(1)
            if is_text:
                delta = {"type": "text_delta", "text": block["text"]}
            else:
                delta = {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
            self.event("content_block_delta", index=0, delta=delta)
            self.event("content_block_stop", index=0)
            self.event(
                "message_delta",
                delta={"stop_reason": stop, "stop_sequence": None},
                usage={"output_tokens": 10},
            )
            self.event("message_stop")
        except ConnectionError:
            pass  # the client was interrupted or ended


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--port", type=int, default=0, help="default: any free port")
    parser.add_argument("--log", required=True, help="file to append the request log to")
    parser.add_argument("--bodies", action="store_true", help="log whole request bodies too")
    args = parser.parse_args()
    server = ThreadingHTTPServer(("127.0.0.1", args.port), Handler)
    server.log_path, server.bodies = args.log, args.bodies
    open(args.log, "a").close()
    print(f"http://127.0.0.1:{server.server_port}", flush=True)
    server.serve_forever()


if __name__ == "__main__":
    main()
