"""Starts and finds the logs of tmux's panes."""

from tmux_mcp.backends.tmux.host import Batch, Host


class TmuxLogs:
    """The logs of one tmux server's panes."""

    def __init__(self, host: Host, batch: Batch) -> None:
        self._host, self._batch = host, batch
