"""Makes and claims the windows in which agents work."""

from collections.abc import Mapping

from tmux_mcp.backends.tmux.layout import Caller


class OwnWindows:
    """The windows that this server's clients have to themselves."""

    def __init__(self, call: Caller, environ: Mapping[str, str]) -> None:
        self._call, self._environ = call, environ
