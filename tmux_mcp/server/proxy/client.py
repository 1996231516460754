"""Speaks to the proxy's client on standard input and output, and asks its person for approval."""

import asyncio
import secrets
from collections.abc import AsyncIterator

import anyio

from tmux_mcp.model import Answer
from tmux_mcp.policy.approvals import Question
from tmux_mcp.server import forms, pipes
from tmux_mcp.server.proxy.messages import CANCELLED, META, PARSE_ERROR, Json, Message, error, message, part, read


class Client:
    """The client of a proxy."""

    def __init__(self) -> None:
        self.hello: Json = {}  # the parameters of `initialize`, which a stateless client never sends
        self._on_pipes = pipes.are_pipes()
        self._output = pipes.Output() if self._on_pipes else None
        self._retries = forms.Retries()
        self._prefix = f"{forms.STATE_PREFIX}{secrets.token_hex(4)}-"  # no id of the upstream's starts so
        self._questions: dict[str, asyncio.Future[Json]] = {}

    async def messages(self) -> AsyncIterator[Message]:
        """All but the answers to our own questions."""
        async for line in pipes.input_lines() if self._on_pipes else _lines_in_thread():
            try:
                found = read(line, strictly=True)
            except ValueError as cause:
                found = []
                await self.send(error(None, PARSE_ERROR, f"That line was not passed on, as it is invalid: {cause}"))
            for each in found:
                if each.method or not str(each.id).startswith(self._prefix):
                    yield each
                elif waiting := self._questions.pop(str(each.id), None):
                    waiting.set_result(each.result)

    async def send(self, sent: Message) -> None:
        if self._output:
            await self._output.write(f"{sent.line}\n")
        else:
            print(sent.line, flush=True)

    async def flush(self) -> None:
        if self._output:
            await self._output.flush()

    def name(self, request: Message) -> str:
        info = part(request.params, "_meta", f"{META}clientInfo") or part(self.hello, "clientInfo")
        return str(info.get("name", "unknown"))

    async def ask(self, request: Message, question: Question, seconds: float) -> Answer | None:
        """None if this client cannot ask, or did not."""
        params = request.params
        abilities = part(params, "_meta", f"{META}clientCapabilities") or part(self.hello, "capabilities")
        if not forms.shows_forms(abilities.get("elicitation")):
            return None
        if is_stateless(request):
            return self._retries.ask(question, str(params.get("requestState")), part(params, "inputResponses"))
        asked = self._prefix + secrets.token_hex(4)
        answer = self._questions[asked] = asyncio.get_running_loop().create_future()
        try:
            await self.send(message(id=asked, **form(question.text())))
            with anyio.move_on_after(seconds):
                return forms.answer_in(await asyncio.shield(answer))
            return Answer.SILENCE
        finally:
            if self._questions.pop(asked, None):
                await self.send(message(method=CANCELLED, params={"requestId": asked}))


def is_stateless(request: Message) -> bool:
    return str(part(request.params, "_meta").get(f"{META}protocolVersion", "")) >= forms.FIRST_STATELESS_REVISION


def form(question: str) -> Json:
    return {"method": "elicitation/create", "params": {"message": question, "requestedSchema": forms.FORM}}


async def _lines_in_thread() -> AsyncIterator[str]:
    """A file cannot be waited on."""
    source = open(0, "rb", closefd=False)  # noqa: SIM115 (at exit, Python would wait for the lock of sys.stdin)
    while line := await anyio.to_thread.run_sync(source.readline, abandon_on_cancel=True):
        if line.strip():
            yield line.decode(errors="replace")
