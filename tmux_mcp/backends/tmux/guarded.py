"""Has tmux itself check which run it is before each script, so that no restart can come in between."""

import secrets
from collections.abc import Sequence

from tmux_mcp.backends.tmux.host import READ_SCRIPT, Transport
from tmux_mcp.backends.tmux.server import TmuxServer
from tmux_mcp.backends.visit import Run, Visit, current_visit, stamp_of

_STAMP = stamp_of("#{pid}", "#{start_time}")
_END = f"<{secrets.token_hex(4)}>"
_INTRODUCTION = f"display-message -p '{_STAMP} #{{session_id}} #{{socket_path}}{_END}'\n".encode()


class GuardedServer(TmuxServer):
    """A tmux server that runs a call's scripts only while it is the run that the call requires."""

    def _run(
        self, arguments: Sequence[str], data: bytes, limit: float, last_words: bytes | None = None
    ) -> tuple[str, str]:
        visit = current_visit()
        if visit is None or tuple(arguments[-2:]) != READ_SCRIPT:
            return super()._run(arguments, data, limit, last_words)
        starting = "start-server" in arguments
        answer = super()._run(arguments, _guarded(data, visit, starting), limit, last_words)
        return self._checked(*answer, visit, starting)

    async def _run_async(self, transport: Transport, data: bytes, limit: float) -> tuple[str, str] | None:
        visit = current_visit()
        if visit is None:
            return await super()._run_async(transport, data, limit)
        answer = await super()._run_async(transport, _guarded(data, visit, False), limit)
        return answer and self._checked(*answer, visit, False)

    def _checked(self, printed: str, errors: str, visit: Visit, starting: bool) -> tuple[str, str]:
        introduction, answered, rest = printed.partition(f"{_END}\n")
        if not answered:
            return printed, errors
        stamp, session, socket = introduction.rpartition("\n")[2].split(" ", 2)
        socket = socket if self.host.is_local else f"{socket} of {self.host.binary}"
        visit.saw(Run(socket, stamp, gives_ids=bool(session)), starting=starting)
        return rest, errors


def _guarded(data: bytes, visit: Visit, starting: bool) -> bytes:
    for stamp in visit.required(starting=starting):
        data = f"%if '#{{==:{_STAMP},{stamp}}}'\n".encode() + data + b"%endif\n"
    return _INTRODUCTION + data
