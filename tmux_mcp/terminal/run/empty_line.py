"""Proves that nothing is typed at a prompt. No screen says where a prompt ends, so this asks the shell."""

import re
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from tmux_mcp.backends.own_panes import SESSION
from tmux_mcp.errors import Ability, Refused, Step
from tmux_mcp.model import Screen
from tmux_mcp.programs.profile import Dialect
from tmux_mcp.terminal import timing
from tmux_mcp.terminal.keys import BACKSPACE
from tmux_mcp.terminal.pane.events import Prompt
from tmux_mcp.terminal.pane.watch import Watch
from tmux_mcp.terminal.run.attempt import PromptChanged, log_lags
from tmux_mcp.terminal.screen import answers, prompts, traces, unfinished
from tmux_mcp.terminal.screen.state import Activity, Observation
from tmux_mcp.terminal.shell import delivery
from tmux_mcp.terminal.shell.hooks import ASK, Verdict
from tmux_mcp.terminal.shell.registry import SHELLS
from tmux_mcp.terminal.terminal import Terminal

KILL_LINE = b" \x15"  # the space keeps readline from ringing the bell on an empty line
VOUCH = Step("if you see there that a shell is at its prompt, repeat this with at_prompt=true")

_YANK = b"\x19"
_SENTINELS = ",=_"  # harmless even as vi commands
_ASK_AS_TEXT = "^^,"  # as a terminal, or an editor in vi's insert mode, shows it
_HALF_A_NAME, _WHOLE_NAME = b"echo $SHLV\t", "$SHLVL"
_SPANS_LINES = "is in the middle of a command that spans lines"


@dataclass(frozen=True)
class Clearance:
    """How a command may be given to the shell at one empty prompt."""

    first_keys: bytes = b""  # to send ahead of a line
    may_get_hooks: bool = False
    prompt: Prompt | None = None  # if it has them already
    left_of_prompt: str = ""  # earlier output that asking has wiped from the prompt's row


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
    for typed in (*_SENTINELS, _ASK_AS_TEXT) if prompt is not None else ():
        if prompts.before_cursor(screen) == f"{prompt}{typed}":
            return BACKSPACE * (1 + (typed == _ASK_AS_TEXT))
    return b"\n" if delivery.awaits_payload(screen.lines) else b""


class EmptyLine:
    """Tests one prompt for typed text: by asking its hooks, or else by pressing a key and watching the cursor."""

    def __init__(
        self, term: Terminal, watch: Watch, sight: Observation, look_again: Callable[[], Awaitable[Observation]]
    ) -> None:
        self._term, self._watch, self._observation, self._look_again = term, watch, sight, look_again
        self._left, self._right = prompts.around_cursor(sight.view)
        self._sentinels = iter(char for char in _SENTINELS if not self._left.endswith(char))
        self._undo = BACKSPACE  # takes our keys off the line

    async def prove(self) -> bytes:
        """Returns the keys to send ahead of the command, or raises with the line as it was."""
        return (await self.clearance()).first_keys

    async def clearance(self, *, vouched: bool = False) -> Clearance:
        """Raises with the line as it was. `vouched` is the agent's word that this is a shell's prompt."""
        watch, left, state = self._watch, self._left, self._observation.state
        if unfinished.shows_search(self._observation.view):
            raise half_typed(watch.pane_id, left + self._right, "is in a search of its history")
        prompt = watch.shell.prompt_in(state) if self._can_have_hooks else None
        looks_empty = left in watch.empty_prompts and self._right[:8].strip() == watch.empty_prompts[left][:8].strip()
        if prompt and looks_empty and (state.shell or watch.shell.is_editing):
            return Clearance(prompt=prompt)  # the hooks check the line again as they take the command
        is_known = watch.empty_prompts.get(left) == self._right and left != "> "
        if (is_known or answers.wait_unseen(left, watch.empty_prompts)) and not self._may_have_editor:
            return Clearance(KILL_LINE)  # keys that were typed during the last command wait unseen
        asks = bool(prompt) or await self._may_have_hooks()
        # Output that has overwritten the end of a command makes it look unfinished, so ask any hooks first.
        can_ask = asks and state.shell and not unfinished.shows_continuation(self._observation.view)
        if not (prompt or is_known or can_ask):
            self._refuse_unfinished_command(vouched)
        if prompts.has_text_after_prompt(left) and left[-1].isalnum():
            raise half_typed(watch.pane_id, left + self._right)
        watch.probing(left)
        try:
            return await self._probe(asks and not left.endswith(","), is_known, vouched)
        except Refused:
            watch.probing(None)
            raise

    @property
    def _may_have_editor(self) -> bool:
        state, foreground = self._observation.state, self._observation.foreground
        if state.shell and foreground:
            return not foreground.canonical
        return not self._watch.shell.is_plain

    @property
    def _can_have_hooks(self) -> bool:
        """Only the pane's log can bring their answer."""
        state, foreground = self._observation.state, self._observation.foreground
        if state.redrawn or state.foreign or not self._watch.stream.is_open:
            return False
        return state.relayed or bool(
            state.dialect and SHELLS[state.dialect].hooks and foreground and foreground.line_editor
        )

    async def _may_have_hooks(self) -> bool:
        """A shell without them rings the person's bell at the key that asks, so asking takes a reason."""
        if not self._can_have_hooks:
            return False
        pane, shell = self._observation.screen.pane, self._observation.state.shell
        started_with_them = shell and (
            self._watch.stream.was_joined or (pane.session, pane.pid) == (SESSION, shell.pid)
        )
        return bool(started_with_them) or await self._term.history.may_have_used(pane.id, shell.pid if shell else None)

    def _refuse_unfinished_command(self, vouched: bool) -> None:
        view, dialect = self._observation.view, self._observation.state.dialect
        is_blank_prompt = self._left.isspace() and dialect not in (None, Dialect.FISH)  # only fish indents instead
        goes_on = unfinished.shows_continuation(view) and not is_blank_prompt
        if not vouched and ((command := unfinished.command_above(view)) or goes_on):
            cause = "seems to be in the middle of a command that spans lines"
            refusal = half_typed(self._watch.pane_id, command or self._left, cause)
            raise Refused(refusal.cause, next_steps=[*refusal.next_steps, VOUCH])

    async def _probe(self, asks: bool, is_known: bool, vouched: bool) -> Clearance:
        self._watch.shell.expect_answer()
        screen = await self._type_sentinel(ASK[:-1] if asks else b"")
        if asks and self._watch.shell.answer:
            return await self._answered(screen, vouched)
        is_raw_echo = prompts.whole_line(screen).endswith(_ASK_AS_TEXT)
        self._undo = BACKSPACE * (1 + is_raw_echo)
        if not is_known:
            in_doubt = self._observation.state.activity is not Activity.PROMPT and not vouched
            if in_doubt and is_raw_echo and not self._watch.paste_mode.on:
                raise await self._no_shell(self._undo)
            await self._check_unfinished(vouched)
            await self._check_right(screen)
            await self._check_left()
            if in_doubt:
                await self._check_completion()
            self._watch.found_empty(self._left, self._right)
        # Behind a relay there may be no editor after all, and so keys that wait unseen.
        return Clearance(self._undo + KILL_LINE * self._observation.state.relayed, may_get_hooks=self._can_have_hooks)

    async def _answered(self, screen: Screen, vouched: bool) -> Clearance:
        watch, shell = self._watch, self._watch.shell
        assert shell.answer
        verdict = shell.answer.verdict
        shell.trust()
        watch.probing(None)
        if verdict is Verdict.TEXT and answers.eraser(screen, watch.empty_prompts):
            raise PromptChanged(f"The terminal keeps typing its answers in pane {watch.pane_id}. Nothing ran.")
        if verdict is Verdict.TEXT:
            raise half_typed(watch.pane_id, prompts.whole_line(self._observation.view) + self._right)
        if verdict is Verdict.MORE:
            raise half_typed(watch.pane_id, unfinished.command_above(screen) or self._left, _SPANS_LINES)
        if verdict is Verdict.UNSURE:
            self._refuse_unfinished_command(vouched)
        give_up = time.monotonic() + timing.PROMPT_DRAWN
        while self._left and not prompts.before_cursor(screen) and time.monotonic() < give_up:
            screen = (await self._look_again()).view  # bash draws the prompt's row afresh
        if left := prompts.before_cursor(screen):
            watch.found_empty(left, prompts.around_cursor(screen)[1])
        return Clearance(prompt=shell.prompt, left_of_prompt=traces.left_of_prompt(self._observation.view, screen))

    async def _check_unfinished(self, vouched: bool) -> None:
        """For a prompt that was thought to have hooks, and has none."""
        try:
            self._refuse_unfinished_command(vouched)
        except Refused:
            await self._paste(self._undo)
            raise

    async def _check_right(self, with_sentinel: Screen) -> None:
        """Typed text makes way for a new character. A right-hand prompt or old output does not."""
        if not self._right.strip():
            return
        room = self._observation.view.pane.width - with_sentinel.pane.cursor_x
        to_first_word = "".join(self._right.partition(self._right.split()[0])[:2])[:room]
        if prompts.around_cursor(with_sentinel)[1].startswith(to_first_word):
            await self._paste(self._undo)
            raise half_typed(self._watch.pane_id, self._left + self._right)

    async def _check_left(self) -> None:
        """Kills the line, sees whether the cursor moves, and puts back what went."""
        old, new = self._observation.view.pane, (after := await self._type_sentinel(KILL_LINE)).pane
        if re.fullmatch(re.escape(self._left) + r"\S \S", prompts.before_cursor(after)):  # as in nushell's `input`
            await self._paste(BACKSPACE * 3)
            raise half_typed(self._watch.pane_id, self._left, "ignores C-u, which a shell's prompt does not, at")
        self._undo = BACKSPACE
        start = (new.cursor_y + new.history_size - old.history_size) * old.width + new.cursor_x - 1
        if start < old.cursor_y * old.width + old.cursor_x:
            killed = _text_up_to_cursor(self._observation.view, max(start, 0))
            await self._paste(BACKSPACE + killed.encode())
            raise half_typed(self._watch.pane_id, killed)

    async def _check_completion(self) -> None:
        """Of the programs with a line editor, only a shell completes the name of a shell's variable."""
        screen = await self._type_sentinel(KILL_LINE + _HALF_A_NAME)
        self._undo = KILL_LINE
        if _WHOLE_NAME not in prompts.whole_line(screen):
            raise await self._no_shell(self._undo)

    async def _no_shell(self, undo: bytes) -> Refused:
        await self._paste(undo)
        return Refused(
            f"Pane {self._watch.pane_id} shows {self._left.strip()[-200:]!r}, and does not take keys as a shell's "
            "prompt does. The command was not typed.",
            next_steps=[Step("look with ", Ability.CAPTURE), VOUCH, Step("type to it with ", Ability.SEND_TEXT)],
        )

    async def _type_sentinel(self, first: bytes = b"") -> Screen:
        """Returns the screen once it shows the sentinel, or the hooks have answered it."""
        sentinel = next(self._sentinels, _SENTINELS[0])
        await self._paste(first + sentinel.encode())
        give_up = time.monotonic() + timing.PROBE_ECHO
        while True:
            answered = self._watch.shell.answer is not None
            screen = (await self._look_again()).view
            if answered or _ends_with(screen, sentinel):
                return screen
            if time.monotonic() >= give_up:
                raise await self._no_echo(first)

    async def _no_echo(self, first: bytes) -> Refused:
        watch, observation = self._watch, self._observation
        if first == ASK[:-1] and not await watch.stream.catch_up(observation.screen.pane):
            return log_lags(watch.pane_id)
        await self._paste(_YANK if first == KILL_LINE and observation.state.shell else BACKSPACE)
        return Refused(
            f"Pane {watch.pane_id} does not echo keys as a shell prompt does; it may be in vi command "
            "mode. The command was not typed.",
            next_steps=[Step("look with ", Ability.CAPTURE), Step("use another pane")],
        )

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
