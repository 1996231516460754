"""Proves that nothing is typed at a prompt. No screen says where a prompt ends, so this asks the shell."""

import time
from collections.abc import Awaitable, Callable

from tmux_mcp.errors import Ability, Refused, Step
from tmux_mcp.model import Screen
from tmux_mcp.terminal import timing
from tmux_mcp.terminal.keys import BACKSPACE
from tmux_mcp.terminal.pane.watch import Watch
from tmux_mcp.terminal.screen import prompts
from tmux_mcp.terminal.screen.state import Observation
from tmux_mcp.terminal.shell import delivery
from tmux_mcp.terminal.terminal import Terminal

KILL_LINE = b" \x15"  # the space keeps readline from ringing the bell on an empty line

_YANK = b"\x19"
_SENTINELS = ",=_"  # harmless even as vi commands


def half_typed(pane_id: str, text: str, cause: str = "has a half-typed line") -> Refused:
    return Refused(
        f"Pane {pane_id} {cause}: {text.strip()[-200:]!r}. It is still there, and the command was not typed.",
        next_steps=[
            Step("if it is yours, finish it with ", Ability.SEND_TEXT, " or drop it with ", Ability.PRESS_KEYS, " C-c"),
            Step("else use a new pane from ", Ability.CREATE_WINDOW),
        ],
    )


def left_behind(watch: Watch, screen: Screen) -> bytes:
    """The keys that undo what a launch left, if it was cut short by a dropped link or a killed server."""
    prompt = watch.probed_prompt
    watch.probing(None)
    if prompt is not None and prompts.before_cursor(screen) in [prompt + each for each in _SENTINELS]:
        return BACKSPACE
    return b"\n" if delivery.awaits_payload(screen.lines) else b""


class EmptyLine:
    """Tests one prompt for typed text, by pressing a key there and watching the cursor."""

    def __init__(
        self, term: Terminal, watch: Watch, sight: Observation, look_again: Callable[[], Awaitable[Observation]]
    ) -> None:
        self._term, self._watch, self._observation, self._look_again = term, watch, sight, look_again
        self._left, self._right = prompts.around_cursor(sight.view)
        self._sentinels = iter(char for char in _SENTINELS if not self._left.endswith(char))

    async def prove(self) -> bytes:
        """Returns the keys to send ahead of the command, or raises with the line as it was."""
        left, right, known = self._left, self._right, self._watch.empty_prompts
        if known.get(left) == right and left != "> ":
            # Without a line editor, keys typed during the last command wait unseen.
            editor = (
                self._observation.foreground
                and self._observation.foreground.line_editor
                and self._observation.state.shell
            )
            return b"" if editor else KILL_LINE
        if prompts.is_continuation(self._observation.view):
            raise half_typed(self._watch.pane_id, left, "is in the middle of a command that spans lines")
        if prompts.has_text_after_prompt(left) and left[-1].isalnum():
            raise half_typed(self._watch.pane_id, left + right)
        self._watch.probing(left)
        try:
            if right.strip():
                await self._check_right()
            await self._check_left()
        except Refused:
            self._watch.probing(None)
            raise
        self._watch.found_empty(left, right)
        return BACKSPACE

    async def _check_right(self) -> None:
        """Typed text makes way for a new character. A right-hand prompt or old output does not."""
        to_first_word = "".join(self._right.partition(self._right.split()[0])[:2])[
            : self._observation.view.pane.width - len(self._left) - 1
        ]
        if prompts.around_cursor(await self._type_sentinel())[1].startswith(to_first_word):
            await self._paste(BACKSPACE)
            raise half_typed(self._watch.pane_id, self._left + self._right)

    async def _check_left(self) -> None:
        """Kills the line, sees whether the cursor moves, and puts back what went."""
        old, new = self._observation.view.pane, (await self._type_sentinel(KILL_LINE)).pane
        start = (new.cursor_y + new.history_size - old.history_size) * old.width + new.cursor_x - 1
        if start < old.cursor_y * old.width + old.cursor_x:
            killed = _text_up_to_cursor(self._observation.view, max(start, 0))
            await self._paste(BACKSPACE + killed.encode())
            raise half_typed(self._watch.pane_id, killed)

    async def _type_sentinel(self, first: bytes = b"") -> Screen:
        sentinel = next(self._sentinels)
        await self._paste(first + sentinel.encode())
        give_up = time.monotonic() + timing.PROBE_ECHO
        while not _ends_with(screen := (await self._look_again()).view, sentinel):
            if time.monotonic() >= give_up:
                await self._paste(_YANK if first and self._observation.state.shell else BACKSPACE)
                raise Refused(
                    f"Pane {self._watch.pane_id} does not echo keys as a shell prompt does; it may be in vi command "
                    "mode. The command was not typed.",
                    next_steps=[Step("look with ", Ability.CAPTURE), Step("use another pane")],
                )
        return screen

    async def _paste(self, data: bytes) -> None:
        await self._term.backend.paste(self._watch.pane_id, data)


def _ends_with(screen: Screen, sentinel: str) -> bool:
    pane = screen.pane
    if pane.cursor_x == 0 and pane.cursor_y:  # it filled the row above
        return screen.rows[pane.cursor_y - 1].endswith(sentinel)
    return prompts.before_cursor(screen).endswith(sentinel)


def _text_up_to_cursor(screen: Screen, start: int) -> str:
    """From a cell that is counted across rows."""
    pane = screen.pane
    first_row, column = divmod(start, pane.width)
    rows = [prompts.split_row(row, pane.width)[0] for row in screen.rows[first_row : pane.cursor_y]]
    return prompts.split_row("".join(rows) + prompts.before_cursor(screen), column)[1]
