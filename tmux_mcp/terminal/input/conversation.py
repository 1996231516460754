"""Enters text in a REPL, each line at a prompt of its own, so that no running line can eat the next."""

import time

from tmux_mcp.errors import Ability, Refused, Step
from tmux_mcp.programs.profile import Blocks
from tmux_mcp.terminal import keys, timing
from tmux_mcp.terminal.input import bursts
from tmux_mcp.terminal.input.blocks import Entry, entries_for, indented_with_spaces
from tmux_mcp.terminal.input.preview import preview_input
from tmux_mcp.terminal.observer import Observer
from tmux_mcp.terminal.pane import remote_shell
from tmux_mcp.terminal.pane.dialogue import Dialogue
from tmux_mcp.terminal.pane.watch import Watch
from tmux_mcp.terminal.screen import prompts, repls
from tmux_mcp.terminal.screen.repls import Repl
from tmux_mcp.terminal.screen.state import Activity, Observation
from tmux_mcp.terminal.terminal import Terminal

_KILL_LINE = b"\x15"
_GDB_PAGES = "--Type <RET> for more"


class Conversation:
    """One text on its way into a REPL that is at its prompt. Use it while holding the pane's input lock."""

    def __init__(self, term: Terminal, watch: Watch, observation: Observation, repl: Repl) -> None:
        self._term, self._watch, self._observation, self._repl = term, watch, observation, repl
        self._previous = watch.responses.get(term.client)

    async def enter(self, text: str) -> bool:
        """False, with nothing typed, if the text must go as plain keys instead."""
        term, watch = self._term, self._watch
        if not watch.stream.is_open or not await self._is_admitted(text):
            return False
        if self._must_learn_paste_mode(text):
            await self._next_prompt(await self._begin("", Entry(keys.ENTER, "")))
        text = self._without_lost_tabs(text)
        first, *rest = entries_for(text, self._repl, takes_pastes=self._takes_pastes)
        dialogue = await self._begin(text, Entry(self._without_indent(text) + first.data, first.text))
        last = first
        while rest:
            count = 1 if await self._next_prompt(dialogue) else len(rest)  # the line that runs may be waiting for them
            if not dialogue.is_at_bare_prompt and await self._would_go_astray(last, rest[0]):
                dialogue.unsent_lines = sum(bool(entry.text.strip()) for entry in rest)
                break
            due, rest, last = rest[:count], rest[count:], rest[count - 1]
            dialogue.entering("\n".join(entry.text for entry in due))
            await term.backend.paste(watch.pane_id, b"".join(entry.data for entry in due))
        return True

    async def _would_go_astray(self, last: Entry, following: Entry) -> bool:
        """Whether code would reach a pager, a question that it does not answer, or the shell after a crash."""
        if (seen := await Observer(self._term, self._watch).observe()) is None:
            return True
        state, left = seen.state, prompts.whole_line(seen.view)
        at_shell = state.activity is Activity.PROMPT and (not state.guessed or left.strip("> "))  # psql's copy has >>
        if at_shell or state.shell:
            return not repls.is_farewell(last.text)
        if prompts.asks_yes_or_no(left):
            return following.text.strip().lower() not in ("", "y", "n", "yes", "no")
        is_paging = state.activity is Activity.FULLSCREEN or left.startswith(_GDB_PAGES)
        return state.activity is Activity.EXITED or (is_paging and len(following.text.strip()) > 1)

    @property
    def _takes_pastes(self) -> bool:
        return self._watch.paste_mode.on or self._repl.prompt.startswith("In [")

    async def _is_admitted(self, text: str) -> bool:
        """A tab that stays text leaves the line as known as it is in a paste."""
        term, data = self._term, text.encode()
        if term.vet is None:
            return True
        keeps_tabs = self._repl.profile is not None and "\t" in text
        data = (keys.PASTE_START + data + keys.PASTE_END if keeps_tabs else data) + keys.ENTER
        preview = await preview_input(term, self._watch, data)
        term.vet(preview.submissions)
        if preview.safe_bytes >= len(data):
            self._watch.typed(preview.draft)
        return preview.safe_bytes >= len(data)

    def _must_learn_paste_mode(self, text: str) -> bool:
        """An empty line shows it, as an editor switches the mode at each. A debugger would repeat its last command."""
        repl, is_typing = self._repl, bool(self._previous and self._previous.unsent_line)
        may_paste = repl.profile is not None and repl.profile.blocks is not Blocks.BY_LINE
        is_known = (
            self._watch.paste_mode.ever_switched or self._takes_pastes or (self._previous and self._previous.dialogue)
        )
        return may_paste and not (text.isprintable() or is_known or repl.wants_more or is_typing)

    def _without_lost_tabs(self, text: str) -> str:
        profile = self._repl.profile
        if not (profile and profile.drops_tabs) or self._takes_pastes:
            return text
        if "\t" in (text := indented_with_spaces(text)):
            raise Refused(
                f"The REPL in pane {self._watch.pane_id} would take the tab in this text for completion. "
                "Nothing was typed.",
                next_steps=[Step(r"write it as \t within quotes"), Step("press Tab with ", Ability.PRESS_KEYS)],
            )
        return text

    def _without_indent(self, text: str) -> bytes:
        """The REPL's own indentation goes if the client writes that itself, in this line or in the one before."""
        earlier = self._previous.echo.typed.rstrip().rpartition("\n")[2] if self._previous else ""
        is_typing = bool(self._previous and self._previous.unsent_line)
        indents_itself = text[:1].isspace() or earlier[:1].isspace()
        return _KILL_LINE if self._repl.indent and self._repl.wants_more and indents_itself and not is_typing else b""

    async def _begin(self, text: str, entry: Entry) -> Dialogue:
        term, watch, repl = self._term, self._watch, self._repl
        screen, foreground = self._observation.screen, self._observation.foreground
        whole = bursts.plan(term, screen.pane, foreground, [text.encode(), keys.ENTER])
        response = bursts.recording_of(term, watch, screen, whole)
        response.dialogue = dialogue = Dialogue(repl, response.transcript)
        dialogue.entering(entry.text)
        remote_shell.talks_to(term.client, watch, self._observation)
        watch.record(term.client, response)
        if len(whole.bursts) > 1 and repl.profile is None and entry.text:
            await term.backend.paste(watch.pane_id, entry.data[:-1])
            await bursts.let_them_read(term, [screen.pane])
            await term.backend.paste(watch.pane_id, keys.ENTER)
        else:
            await term.backend.paste(watch.pane_id, entry.data)
        return dialogue

    async def _next_prompt(self, dialogue: Dialogue) -> bool:
        term, watch = self._term, self._watch
        give_up = min(time.monotonic() + timing.NEXT_LINE, term.deadline)
        while dialogue.prompt is None:
            now, asked_at = time.monotonic(), watch.stream.last_output + timing.OTHER_PROMPT
            if dialogue.may_be_asking and now >= asked_at:
                break
            if now >= give_up:
                return False
            await watch.changed((min(asked_at, give_up) if dialogue.may_be_asking else give_up) - now)
        return True
