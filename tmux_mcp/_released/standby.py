"""The released pool of tmux clients, which now starts each when it is needed."""

from collections.abc import Callable

from tmux_mcp.backends.child import Child, reap


class Standby:
    """Starts and ends tmux clients."""

    def __init__(self, start_client: Callable[[], Child]) -> None:
        self.terminal: str | None = None
        self._start_client = start_client

    def take(self) -> Child:
        return self._start_client()

    def give_back(self, client: Child) -> None:
        reap(client)
