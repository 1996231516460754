"""Serves HTTP on a socket until a signal comes, and then tidies up."""

import signal
import socket
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import anyio
import uvicorn

from tmux_mcp.gate import Gate
from tmux_mcp.server.app import follow_policy
from tmux_mcp.server.http.endpoint import Endpoint

_SECONDS_TO_STOP = 3


class _WebServer(uvicorn.Server):
    """A uvicorn server that leaves signals to us, and cuts its connections when it stops."""

    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """uvicorn would raise the signal again, and so end us before we have tidied up."""
        yield

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        """An event stream never ends by itself, so connections are cut instead of awaited."""
        for server in self.servers:
            server.close()
        for connection in list(self.server_state.connections):
            connection.transport.abort()
        await super().shutdown(sockets)


async def serve_http(gate: Gate, endpoint: Endpoint, listener: socket.socket, on_ready: Callable[[], None]) -> int:
    """Returns the number of the signal that ended it."""
    server = _WebServer(
        uvicorn.Config(
            endpoint,
            lifespan="off",
            ws="none",
            log_config=None,
            access_log=False,  # a mistaken client may put its token in the URL
            proxy_headers=False,
            server_header=False,
            timeout_graceful_shutdown=_SECONDS_TO_STOP,
        )
    )
    hang_up = [] if signal.getsignal(signal.SIGHUP) is signal.SIG_IGN else [signal.SIGHUP]  # ignored under nohup
    with anyio.open_signal_receiver(signal.SIGTERM, signal.SIGINT, *hang_up) as signals:
        try:
            async with anyio.create_task_group() as background, endpoint.running():
                background.start_soon(follow_policy, gate)
                async with anyio.create_task_group() as serving:
                    serving.start_soon(server.serve, [listener])
                    on_ready()
                    number = await anext(signals)
                    server.should_exit = True
                background.cancel_scope.cancel()
        finally:
            await gate.close()
    return number
