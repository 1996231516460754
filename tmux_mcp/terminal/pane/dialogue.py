"""Follows a REPL's answers to the lines that are entered: it drops their echo, and sees the next prompt come."""

from enum import Enum, auto

from tmux_mcp.terminal.output.controls import CONTROL
from tmux_mcp.terminal.output.transcript import Transcript
from tmux_mcp.terminal.pane.paste_mode import PASTE_OFF, PASTE_ON
from tmux_mcp.terminal.screen.repls import Repl

_COMPARED_CHARS = 8
_LONGEST_ECHO = 1 << 20
_LONGEST_LAST_LINE = 2000


class _Phase(Enum):
    """Where the line that was last entered is."""

    EDITING = auto()  # what comes is its echo
    RUNNING = auto()
    LOST = auto()  # echo and answer could not be told apart


class Dialogue:
    """What a REPL has answered to one call's lines. `answer` ends with its last prompt."""

    def __init__(self, repl: Repl, answer: Transcript) -> None:
        self.repl, self.answer = repl, answer
        self.prompt: str | None = None  # while the output ends with one
        self._phase, self._echo, self._typed = _Phase.EDITING, b"", ""
        self._awaits_switch = self._has_editor = False

    @property
    def is_whole(self) -> bool:
        """Whether `answer` has all that was printed, apart from echoes."""
        return self._phase is _Phase.RUNNING

    @property
    def is_editing(self) -> bool:
        return self._phase is _Phase.EDITING

    def entering(self, text: str, *, switches_paste_mode: bool) -> None:
        """Call at a prompt. An editor that turns bracketed paste off as it takes a line may redraw until then."""
        if prompt := self.prompt:
            is_alone = self._last_line() == prompt
            self.answer.feed(b"\b" * len(prompt) + b"\x1b[K" + b"\r\n" * (not is_alone))
        self._phase, self._echo, self._typed, self.prompt = _Phase.EDITING, b"", "".join(text.split()), None
        self._awaits_switch, self._has_editor = switches_paste_mode, False

    def lose_track(self) -> None:
        self._phase, self.prompt = _Phase.LOST, None

    def doubt_prompt(self) -> None:
        """The program is not reading, so its output only looks like one."""
        self.prompt = None

    def feed(self, data: bytes) -> None:
        if self._phase is _Phase.EDITING:
            data = self._after_echo(data)
        if self._phase is _Phase.RUNNING and data:
            self.answer.feed(data)
            self._has_editor |= PASTE_ON in data
            self.prompt = self.repl.prompt_in(self._last_line())

    def _after_echo(self, data: bytes) -> bytes:
        end_mark = PASTE_OFF if self._awaits_switch else b"\n"
        at, self._echo = max(len(self._echo) - len(end_mark) + 1, 0), self._echo + data
        while (at := self._echo.find(end_mark, at)) >= 0:
            at += len(end_mark)
            if self._has_echo(self._echo[:at]):
                self._phase, rest, self._echo = _Phase.RUNNING, self._echo[at:], b""
                return rest
        if len(self._echo) > _LONGEST_ECHO:
            self.lose_track()
        return b""

    def _has_echo(self, data: bytes) -> bool:
        """What comes before the echo belongs to an earlier line. Spaces are left out, as editors wrap and pad."""
        shown, typed = "".join(CONTROL.sub("", data.decode(errors="replace")).split()), self._typed
        return typed[-_COMPARED_CHARS:] in shown or (self._awaits_switch and typed[:_COMPARED_CHARS] in shown)

    def _last_line(self) -> str:
        """An editor may have made room below its prompt."""
        text = self.answer.last_text(_LONGEST_LAST_LINE)
        return (text.rstrip("\n") if self._has_editor else text).rpartition("\n")[2]
