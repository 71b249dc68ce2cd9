"""A scripted model for Codex CLI, Gemini CLI and opencode, on loopback only. It prints its address.

It speaks OpenAI's Responses and Chat Completions and Google's generateContent. A marker word in the newest
prompt picks the answer:

  (none)      a plain reply
  MOCK_RUN    run `echo quokka$((6*7))`
  MOCK_WRITE  write notes.txt
  MOCK_ASK    run a command that needs approval
  MOCK_SLOW   reply after eight seconds

Each conversation step adds a JSON line to the log, with the prompts that the client sent.
"""

import json
import sys
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

REPLY = "Mock reply."
_COMMANDS = {"MOCK_RUN": "echo quokka$((6*7))", "MOCK_ASK": "touch approved.txt"}
_PATCH = "*** Begin Patch\n*** Add File: notes.txt\n+hello\n*** End Patch"


def command_in(prompt):
    return next((command for marker, command in _COMMANDS.items() if marker in prompt), None)


def texts(content):
    return [content] if isinstance(content, str) else [part["text"] for part in content if "text" in part]


class Responses:
    def __init__(self, body):
        said = [item for item in body["input"] if item.get("role") == "user"]
        self.prompts = [text for item in said for text in texts(item["content"])]
        self.after_tool = body["input"][-1].get("type", "").endswith("_output")
        self.is_turn = bool(body.get("tools")) and "format" not in body.get("text", {})

    def tool(self, prompt):
        if "MOCK_WRITE" in prompt:
            return "exec_command", {"cmd": f"apply_patch <<'EOF'\n{_PATCH}\nEOF"}
        asking = {"sandbox_permissions": "require_escalated", "justification": "May I?"}
        if command := command_in(prompt):
            return "exec_command", {"cmd": command} | (asking if "MOCK_ASK" in prompt else {})
        return None

    def events(self, text, tool):
        key = str(time.time_ns())
        content = [{"type": "output_text", "text": text}]
        item = {"type": "message", "role": "assistant", "id": f"msg_{key}", "content": content}
        if tool:
            item = {
                "type": "function_call",
                "call_id": key,
                "name": tool[0],
                "arguments": json.dumps(tool[1]),
            }
        yield {"type": "response.created", "response": {"id": key}}
        yield {"type": "response.output_item.done", "item": item}
        yield {"type": "response.completed", "response": {"id": key}}


class Completions:
    def __init__(self, body):
        said = [message for message in body["messages"] if message["role"] == "user"]
        self.prompts = [text for message in said for text in texts(message["content"])]
        self.after_tool = body["messages"][-1]["role"] == "tool"
        self.is_turn = bool(body.get("tools"))

    def tool(self, prompt):
        if "MOCK_WRITE" in prompt:
            return "write", {"filePath": "notes.txt", "content": "hello\n"}
        return (command := command_in(prompt)) and ("bash", {"command": command, "description": "Try it"})

    def events(self, text, tool):
        delta = {"role": "assistant", "content": text}
        if tool:
            function = {"name": tool[0], "arguments": json.dumps(tool[1])}
            call = {"index": 0, "id": str(time.time_ns()), "type": "function", "function": function}
            delta = {"role": "assistant", "tool_calls": [call]}
        yield {"choices": [{"index": 0, "delta": delta}]}
        yield {"choices": [{"index": 0, "delta": {}, "finish_reason": "tool_calls" if tool else "stop"}]}


class GenerateContent:
    def __init__(self, body):
        said = [message for message in body.get("contents", []) if message.get("role") == "user"]
        self.prompts = [text for message in said for text in texts(message["parts"])]
        self.after_tool = bool(said) and "functionResponse" in said[-1]["parts"][0]
        self.is_turn = bool(body.get("tools"))

    def tool(self, prompt):
        if "MOCK_WRITE" in prompt:
            return "write_file", {"file_path": "notes.txt", "content": "hello\n"}
        return (command := command_in(prompt)) and ("run_shell_command", {"command": command})

    def events(self, text, tool):
        part = {"functionCall": {"name": tool[0], "args": tool[1]}} if tool else {"text": text}
        yield {"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        dialect = Responses if "input" in body else Completions if "messages" in body else GenerateContent
        request, text, tool = dialect(body), "About nothing", None
        if request.prompts:  # Most other requests are for a title.
            text = f"About {request.prompts[-1].strip()[-60:]}"
        if request.prompts and "<state_snapshot>" in request.prompts[-1]:
            text = "<state_snapshot>So far.</state_snapshot>"
        elif request.is_turn:
            with open(sys.argv[1], "a") as log:
                print(json.dumps(request.prompts), file=log)
            text, tool = REPLY, not request.after_tool and request.tool(request.prompts[-1])
            time.sleep(8 if "MOCK_SLOW" in request.prompts[-1] else 0)
        events = [json.dumps(event) for event in request.events(text, tool)]
        whole = self.path.endswith(":generateContent")
        self.send_response(200)
        self.send_header("Content-Type", "application/json" if whole else "text/event-stream")
        self.end_headers()
        self.wfile.write((events[0] if whole else "".join(f"data: {one}\n\n" for one in events)).encode())

    def log_message(self, *_):
        pass


if __name__ == "__main__":
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    print(f"http://127.0.0.1:{server.server_port}", flush=True)
    server.serve_forever()
