"""A model on loopback that plays scripts, in the wire formats of Claude Code, Codex, Gemini CLI and opencode.

`model.script(Shell("touch x"), Say("done"))` gives a cue. Each request whose prompt holds that cue gets the next step.
"""

import itertools
import json
import re
import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

_CUE = re.compile(r"cue\d+x")
_LONGEST_HOLD = 180


@dataclass
class Say:
    """An answer. With `hold`, the model thinks until that is set; with `hold_end`, it stalls after the text."""

    text: str
    hold: threading.Event | None = None
    hold_end: threading.Event | None = None


@dataclass
class Shell:
    """A call of the agent's own shell tool, which asks for permission."""

    command: str
    hold: threading.Event | None = None
    escalates: bool = True  # a headless Codex refuses that


@dataclass
class Call:
    """A call of a tool of the MCP server named `tmux`."""

    tool: str
    arguments: dict = field(default_factory=dict)
    hold: threading.Event | None = None


@dataclass
class Script:
    """Some steps, and the requests that asked for them. As text, it is its cue."""

    cue: str
    steps: list
    requests: list = field(default_factory=list)

    def __str__(self):
        return self.cue

    @property
    def prompt(self):
        """The message with the cue, as the model first got it."""
        return [text for text in _strings(_messages(self.requests[0])) if self.cue in text][-1]

    @property
    def heard(self):
        """All the text of the last request's conversation, results of tools included."""
        return "\n".join(_strings(_messages(self.requests[-1])))


class MockModel(ThreadingHTTPServer):
    """Use `running()`."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_address[1]}"
        self.scripts, self.ids = {}, itertools.count(1)

    def script(self, *steps):
        cue = f"cue{next(self.ids)}x"
        self.scripts[cue] = Script(cue, list(steps))
        return self.scripts[cue]

    def step_for(self, request):
        conversation = json.dumps(_messages(request))
        cues, tools = [cue for cue in _CUE.findall(conversation) if cue in self.scripts], _tool_names(request)
        if not (cues and tools) or "single-line task title" in conversation:
            return Say("ok")  # such as a title for the conversation
        script = self.scripts[cues[-1]]
        script.requests.append(request)
        step = script.steps[0] if script.steps else Say("ok")
        if isinstance(step, Call) and "ToolSearch" in tools and not _named(tools, step.tool):
            return _Use("ToolSearch", {"query": f"select:mcp__tmux__{step.tool}"}, step.hold)  # Claude Code defers them
        del script.steps[:1]
        return step if isinstance(step, Say) else _use(step, tools)


@contextmanager
def running():
    with MockModel() as model:
        threading.Thread(target=model.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield model
        finally:
            model.shutdown()


@dataclass
class _Use:
    """A call of a tool under the name that the agent gave it."""

    name: str
    arguments: dict | str
    hold: threading.Event | None


def _use(step, tools):
    if "exec" in tools:  # Codex calls its tools from JavaScript
        if isinstance(step, Shell):
            asked = {"cmd": step.command, "sandbox_permissions": "require_escalated", "justification": "May I?"}
            call = f"exec_command({json.dumps(asked if step.escalates else {'cmd': step.command})})"
        else:
            call = f"mcp__tmux__{step.tool}({json.dumps(step.arguments)})"
        return _Use("exec", f'// @exec: {{"yield_time_ms": 120000}}\ntext(await tools.{call})', step.hold)
    if isinstance(step, Call):
        return _Use(_named(tools, step.tool) or step.tool, step.arguments, step.hold)
    name = next(name for name in tools if name in ("Bash", "bash", "run_shell_command"))
    return _Use(name, {"command": step.command, "description": "A command"}, step.hold)


def _named(tools, ending):
    return next((name for name in tools if name.endswith(f"_{ending}")), None)


def _messages(request):
    return request.get("messages") or request.get("input") or request.get("contents") or []


def _tool_names(request):
    listed = [*request.get("tools", []), *(tool for item in request.get("input", []) for tool in item.get("tools", []))]
    inner = [each for tool in listed for each in tool.get("functionDeclarations") or tool.get("tools") or [tool]]
    return [tool.get("name", "") for tool in inner]


def _strings(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _strings(each)


def _anthropic(step, number):
    message = {"id": f"msg_{number}", "type": "message", "role": "assistant", "model": "mock", "content": []}
    yield {"type": "message_start", "message": message | {"usage": {"input_tokens": 1, "output_tokens": 1}}}
    if isinstance(step, Say):
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": step.text}
    else:
        block = {"type": "tool_use", "id": f"toolu_{number}", "name": step.name, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(step.arguments)}
    yield {"type": "content_block_start", "index": 0, "content_block": block}
    yield {"type": "content_block_delta", "index": 0, "delta": delta}
    _stall(step)
    yield {"type": "content_block_stop", "index": 0}
    reason = "end_turn" if isinstance(step, Say) else "tool_use"
    yield {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": {"output_tokens": 1}}
    yield {"type": "message_stop"}


def _responses(step, number):
    response = {"id": f"resp_{number}"}
    yield {"type": "response.created", "response": response}
    if isinstance(step, Say):
        content = [{"type": "output_text", "text": step.text}]
        item = {"type": "message", "role": "assistant", "id": f"msg_{number}", "content": content}
        yield {"type": "response.output_item.added", "item": item | {"content": []}}
        yield {"type": "response.output_text.delta", "delta": step.text}
        _stall(step)
    else:
        item = {"type": "custom_tool_call", "namespace": "functions", "name": step.name, "input": step.arguments}
        item["call_id"] = f"call_{number}"
    yield {"type": "response.output_item.done", "item": item}
    usage = {"input_tokens": 1, "output_tokens": 1, "total_tokens": 2}
    yield {"type": "response.completed", "response": response | {"usage": usage}}


def _gemini(step, number):
    is_text = isinstance(step, Say)
    part = {"text": step.text} if is_text else {"functionCall": {"name": step.name, "args": step.arguments}}
    yield {"candidates": [{"content": {"role": "model", "parts": [part]}}]}
    _stall(step)
    yield {"candidates": [{"content": {"role": "model", "parts": [{"text": ""}]}, "finishReason": "STOP"}]}


def _stall(step):
    if isinstance(step, Say) and step.hold_end:
        step.hold_end.wait(_LONGEST_HOLD)


class _Handler(BaseHTTPRequestHandler):
    """Answers one request."""

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers.get("content-length", 0))) or "{}")
        with suppress(OSError):  # the agent was interrupted, or has ended
            if "count" in self.path.lower():
                self._send({"input_tokens": 1, "totalTokens": 1})
            elif ":generateContent" in self.path:  # Gemini CLI asks who speaks next
                verdict = Say(json.dumps({"next_speaker": "user", "reasoning": "done"}))
                self._send(next(_gemini(verdict, 0)))
            else:
                self._stream(self.server.step_for(request))

    def _stream(self, step):
        if step.hold:
            step.hold.wait(_LONGEST_HOLD)
        wire = _anthropic if "/messages" in self.path else _responses if "/responses" in self.path else _gemini
        self._begin("text/event-stream")
        for event in wire(step, next(self.server.ids)):
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())

    def _send(self, value):
        self._begin("application/json")
        self.wfile.write(json.dumps(value).encode())

    def _begin(self, kind):
        self.send_response(200)
        self.send_header("content-type", kind)
        self.end_headers()

    def log_message(self, *_):
        pass
