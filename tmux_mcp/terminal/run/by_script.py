"""Types a short line that has a shell fetch a script: from a private file, or else from the terminal."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from pathlib import Path

from tmux_mcp.backends.logs.protocol import JOB_PREFIX
from tmux_mcp.backends.protocol import KeysAndText
from tmux_mcp.errors import BackendFailure
from tmux_mcp.programs.profile import Dialect
from tmux_mcp.terminal import timing
from tmux_mcp.terminal.keys import ENTER
from tmux_mcp.terminal.run.attempt import Attempt
from tmux_mcp.terminal.run.empty_line import KILL_LINE
from tmux_mcp.terminal.run.hello import HelloLines
from tmux_mcp.terminal.screen import traces
from tmux_mcp.terminal.shell import delivery
from tmux_mcp.terminal.shell.base import Plan, Shell
from tmux_mcp.terminal.shell.registry import SHELLS, identify
from tmux_mcp.terminal.shell.zsh import MUTING_GLOB

_EXPAND_AND_CLEAR = b"\t" + KILL_LINE
# nushell closes its menu of completions only if the line stays empty until a key that does not edit.
_CLOSE_MENU = b"\x1e" + KILL_LINE


class ByScript:
    """Runs a command by its script. With `installs`, a shell that can have hooks gets those instead."""

    def __init__(self, attempt: Attempt, *, first_keys: bytes = b"", installs: bool = False) -> None:
        self._attempt, self._job, self._watch = attempt, attempt.job, attempt.watch
        self._first_keys, self._installs = first_keys, installs
        self._pane = attempt.observation.view.pane

    async def run(self) -> None:
        self._watch.shell.forget()
        if not await self._through_file():
            await self.through_terminal(lambda line: self._attempt.paste(self._keys_for(line)))

    async def through_terminal(self, enter: Callable[[str], Awaitable[None]]) -> None:
        attempt, job = self._attempt, self._job
        lines = HelloLines(attempt.term, self._watch, attempt.observation, job)
        while job.hello is None:
            await enter(lines.line)
            await attempt.expect(lambda: job.hello is not None or lines.failed(), 2 * timing.COMMAND_START)
            if (keys := lines.advance()) is None and job.hello is None:
                raise await attempt.no_answer()
            self._first_keys = keys or b""
        shell, preamble = identify(job.hello)
        self._watch.shell.forget()
        shown = None if lines.extra_rows else await self._display_as_seen(shell, lines.line)
        shown = shown or self._display(lines.line, int(job.markers.visible) + lines.extra_rows)
        payload = delivery.remote_payload(preamble + self._script(shell, shown, None))
        await attempt.send(shell.ending_of(job.command), None, payload)
        await attempt.expect(self._is_taken, timing.COMMAND_START + len(payload) / timing.RELAY_BYTES_PER_SECOND)
        await attempt.confirm_start(self._is_taken)

    async def _through_file(self) -> bool:
        """False, with nothing typed, if the shell cannot be handed a file."""
        attempt, nonce = self._attempt, self._job.markers.nonce
        dialect, foreground = attempt.observation.state.dialect, attempt.observation.foreground
        if not (dialect and foreground and foreground.shares_files):
            return False
        try:
            folder = (attempt.log and attempt.log.local_folder) or attempt.term.scratch.path("")
        except BackendFailure:
            return False
        shell, path, receipt = SHELLS[dialect], folder / nonce, folder / f"{JOB_PREFIX}{nonce}"
        line = delivery.padded(shell.local_line(path), self._pane.cursor_x, self._pane.width)
        try:
            try:
                if attempt.log is None:
                    receipt.write_text(" ")
                path.write_bytes(self._script(shell, self._display(line), receipt).encode())
            except OSError:
                return False
            await attempt.send(shell.ending_of(self._job.command), receipt, self._keys_for(line))
            await attempt.expect(self._is_taken, timing.COMMAND_START)
        finally:
            with suppress(OSError):
                path.unlink()  # also keeps a shell that wakes up late from running it
        await attempt.confirm_start(self._is_taken)
        return True

    def _is_taken(self) -> bool:
        return self._job.started or (self._installs and self._watch.shell.prompt is not None)

    def _keys_for(self, line: str) -> bytes:
        """The line goes as a paste, so that no widget adds a bracket to it."""
        state, first, self._first_keys = self._attempt.observation.state, self._first_keys, b""
        text = line.lstrip().encode()
        indent = line.encode().removesuffix(text)  # keeps it from the history, and fish would drop it from a paste
        may_be_zsh = state.relayed and not (state.foreign or self._watch.shell.is_plain or self._job.hello)
        if first and (may_be_zsh or state.dialect is Dialect.ZSH):
            may_have_menu = state.relayed and self._watch.stream.is_open  # cmux has no such key
            clear = _EXPAND_AND_CLEAR + _CLOSE_MENU * may_have_menu
            return KeysAndText(first, MUTING_GLOB, clear + indent, text, ENTER)
        return KeysAndText(first + indent, text, ENTER)

    def _script(self, shell: Shell, shown: str, receipt: Path | None) -> str:
        attempt, job = self._attempt, self._job
        attempt.dialect = shell.dialect
        attempt.term.met_shells.note(attempt.observation, shell.dialect)
        self._watch.shell.met(is_plain=shell.dialect is Dialect.POSIX)
        ending, path = shell.ending_of(job.command), str(receipt or "/dev/null")
        plan = Plan(job.command, ending, job.markers, shown, path, remembered=attempt.shown)
        self._installs &= shell.hooks is not None
        return shell.first_script(plan) if self._installs else shell.script(plan)

    def _display(self, line: str, rows_below_line: int = 0) -> str:
        command = self._job.command if self._attempt.shown else None
        return delivery.display(command, line, self._pane.cursor_x, self._pane.width, rows_below_line)

    async def _display_as_seen(self, shell: Shell, line: str) -> str | None:
        """A shell with themes may have redrawn the line elsewhere, or printed below it."""
        if self._installs or shell.hooks is None or self._job.markers.visible or not self._attempt.shown:
            return None
        screen = await self._attempt.term.backend.look(self._job.pane_id)
        echo = traces.echo_of(line, screen)
        return delivery.replacement(self._job.command, echo.rows_up, echo.column, echo.below) if echo else None
