"""What the hooks have said about the shell that now reads a pane's input."""

import time

from tmux_mcp.terminal.pane.events import Answer, CommandStart, Event, Gap, Paused, Prompt
from tmux_mcp.terminal.pane.paste_mode import PasteMode
from tmux_mcp.terminal.screen.state import State
from tmux_mcp.terminal.shell.hooks import shell_of

_SHELLS_KEPT = 50


class HookedShell:
    """Follows the marks of a pane's hooked shells. Printed text can imitate those, so it trusts few."""

    def __init__(self, paste_mode: PasteMode) -> None:
        self.prompt: Prompt | None = None  # the last, if no command has started since
        self.prompted_at = 0.0
        self.answer: Answer | None = None
        self.is_plain = False  # the last shell to be met has no line editor, and so can have no hooks
        self._paste_mode = paste_mode
        self._lines_taken = 0  # by any editor, as of the prompt
        self._counts: dict[str, int] = {}  # the latest prompt of each shell that has answered

    def apply(self, event: Event) -> None:
        match event:
            case Prompt(token) if event.count >= self._counts.get(shell_of(token), 0):
                self.prompt, self.prompted_at, self.is_plain = event, time.monotonic(), False
                self._lines_taken = self._paste_mode.times_off
                if shell_of(token) in self._counts:
                    self.trust()
            case Answer():
                self.answer = event
            case CommandStart() | Paused() | Gap():
                self.prompt = None

    def trust(self) -> None:
        """The last prompt came in answer to something of ours."""
        if self.prompt:
            if len(self._counts) > _SHELLS_KEPT:
                self._counts.clear()
            self._counts[shell_of(self.prompt.token)] = self.prompt.count

    def forget(self) -> None:
        self.prompt = self.answer = None

    def expect_answer(self) -> None:
        self.answer = None

    def met(self, *, is_plain: bool) -> None:
        self.is_plain = is_plain

    def prompt_in(self, state: State) -> Prompt | None:
        """The last prompt, if it is that of the shell which has the terminal. Its line may have been left since."""
        return self.prompt if self.prompt and self.has_made(self.prompt.token, state) else None

    def has_made(self, token: str, state: State) -> bool:
        """Whether this is a token of the shell which has the terminal."""
        if state.shell:
            return token.startswith(f"{state.shell.pid}x")
        return state.relayed and shell_of(token) in self._counts

    @property
    def is_editing(self) -> bool:
        """Whether the line editor of that prompt is known to be running still, as far as a relay lets that show."""
        return self._is_trusted and self._paste_mode.on and self._paste_mode.times_off == self._lines_taken

    @property
    def is_drawing(self) -> bool:
        """Whether the shell may still be running the person's prompt hooks."""
        return self.prompt is not None and not self._paste_mode.on and self._paste_mode.times_off == self._lines_taken

    @property
    def _is_trusted(self) -> bool:
        return self.prompt is not None and shell_of(self.prompt.token) in self._counts
