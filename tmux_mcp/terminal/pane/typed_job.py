"""A job that the person typed in a shell with `shell-init`."""

from contextlib import suppress

from tmux_mcp.terminal.output.transcript import Transcript
from tmux_mcp.terminal.pane import events
from tmux_mcp.terminal.pane.events import Loss
from tmux_mcp.terminal.pane.job import Job
from tmux_mcp.terminal.shell.hooks import shell_of

_INNER_SHELL = "output_of_an_inner_shell"


class TypedJob(Job):
    """Takes only output that is known to be its own, as the rest may be that of a command which the person hid."""

    outer = ""  # the prompt at which its shell was started
    noted_code: int | None = None
    has_seen_its_start = False
    _is_in_inner_shell = False

    def apply(self, event: events.Event) -> None:
        token = self.markers.nonce
        match event:
            case _ if self.ended:
                super().apply(event)
            case events.Output():
                if self.has_seen_its_start and not self._is_in_inner_shell:
                    super().apply(event)
            case events.CommandStart(nonce) if nonce == token:
                if not self.has_seen_its_start:
                    self.has_seen_its_start, self.lost = True, None  # what was missing came before it
                super().apply(event)
            case events.Paused(nonce) if nonce == f"{token}i":
                self._is_in_inner_shell, self.lost = True, self.lost or _INNER_SHELL
            case events.Prompt(later) if (prompts := _prompts_since(token, later)) > 0:
                if prompts > 1 and self.lost:  # its end was in a gap, and so what followed was another's
                    self.output.discard()
                    self.output = Transcript(self._spool)
                self.apply(events.NoMarkComing(at_its_end=True))
            case events.Prompt(later) if _prompts_since(self.outer, later) > 0:
                self.apply(events.NoMarkComing(at_its_end=True))
            case events.CommandEnd(nonce) if nonce != token:
                pass
            case events.CommandEnd() | events.NoMarkComing() | events.PaneExited() if not self.has_seen_its_start:
                super().apply(events.Gap(Loss.NOT_KEPT))
                super().apply(event)
            case _:
                super().apply(event)

    def read_receipt(self) -> int | None:
        if self.noted_code is None and self.receipt:
            with suppress(OSError, ValueError):
                return int(self.receipt.read_text().partition("\n")[0])
        return self.noted_code


def _prompts_since(token: str, later: str) -> int:
    """Above 0 only for a later prompt of the same shell, which no old log can show."""
    count = token.rpartition("_")[2]
    return int(later.rpartition("_")[2]) - int(count) if shell_of(token) == shell_of(later) and count.isdecimal() else 0
