"""Reads a coding agent's screen, by the face in its profile."""

import re
import time
from dataclasses import dataclass
from itertools import accumulate, pairwise

from tmux_mcp.model import Facts, Foreground, Process, Screen, cells, widths, without_none
from tmux_mcp.programs import lookup
from tmux_mcp.programs.face import AgentState, Face, Signs
from tmux_mcp.programs.known import CODING_AGENTS
from tmux_mcp.programs.profile import Kind, Profile
from tmux_mcp.terminal import timing

_KEY_HINT = re.compile(
    r"(?i)\b(?:enter|esc)\b\s+(?:to\s+)?(?:confirm|continue|select|cancel|close|back|decline)\b.*(?:\n.*){0,2}\Z"
)


@dataclass(frozen=True)
class Box:
    """An agent's input box, and what is around it."""

    above: list[str]  # without a side panel
    rows: list[str]
    below: str
    cursor: tuple[int, int]  # within the box
    is_empty: bool


@dataclass(frozen=True)
class AgentView:
    """What a screen shows of a coding agent. `state` is None where its profile does not fit."""

    profile: Profile
    state: AgentState | None = None
    box: Box | None = None

    @property
    def facts(self) -> Facts:
        return without_none({"agent": self.profile.name, "agent_state": self.state})


def running_agent(foreground: Foreground | None) -> tuple[Profile, Process] | None:
    """Not one that was started only to print, and so takes no prompts."""
    for process in foreground.processes if foreground else ():
        if (profile := lookup.running_as(process.argv)) and profile.kind is Kind.AGENT:
            words = profile.face.headless if profile.face else ""
            if not (words and any(re.fullmatch(words, word) for word in process.argv[1:])):
                return profile, process
    return None


def may_be_agent(command: str) -> bool:
    """By a pane's word for what runs there, which for a script is its interpreter."""
    return lookup.is_a(command, Kind.AGENT) or any(command == each.interpreter for each in CODING_AGENTS)


def view_of(screen: Screen, foreground: Foreground | None) -> AgentView | None:
    """Where no process names an agent, as behind ssh, only a screen that fits a face in full does."""
    if found := running_agent(foreground):
        return _of_process(screen, foreground, *found)
    if foreground and (foreground.canonical or lookup.is_a(screen.pane.command, Kind.EDITOR, Kind.PAGER)):
        return None
    for profile in CODING_AGENTS:
        if profile.face:
            box = box_on(screen, profile.face)
            if state := _state(profile.face, screen, box, title="", is_young=False):
                return AgentView(profile, state, box)
    return None


def _of_process(screen: Screen, foreground: Foreground | None, profile: Profile, process: Process) -> AgentView:
    face = profile.face
    if face is None:
        return AgentView(profile)
    is_young = time.monotonic() - process.started < timing.AGENT_STARTUP
    if foreground and foreground.canonical:  # whatever the screen shows, it is not this process's
        is_loading = is_young and not foreground.reading and not screen.rows[screen.pane.cursor_y].strip()
        return AgentView(profile, AgentState.STARTING if is_loading else None)
    box, text = box_on(screen, face), _text(screen.rows)
    state = _state(face, screen, box, screen.pane.program_title, is_young)
    if state is None and box is None:
        shows_its_command = not screen.pane.alternate_screen and text.endswith(profile.name)
        if _KEY_HINT.search(text):
            state = AgentState.ASKING
        elif is_young and (shows_its_command or not text):
            state = AgentState.STARTING
    return AgentView(profile, state, box)


def _state(face: Face, screen: Screen, box: Box | None, title: str, is_young: bool) -> AgentState | None:
    def shows(signs: Signs) -> bool:
        places = [(signs.no_box, _text(screen.rows))]
        if box:
            below_empty = signs.below_empty if box.is_empty else ""
            places = [(signs.above, "\n".join(box.above)), (signs.below, box.below), (below_empty, box.below)]
        in_title = signs.title and re.match(signs.title, title)
        return bool(in_title) or any(sign and re.search(sign, text, re.MULTILINE) for sign, text in places)

    if shows(face.asking):
        return AgentState.ASKING
    if shows(face.working):
        return AgentState.WORKING
    if is_young and shows(face.starting):
        return AgentState.STARTING
    return AgentState.READY if box and shows(face.ready) else None


def box_on(screen: Screen, face: Face) -> Box | None:
    """The box is found from the cursor, so that one which the conversation quotes is never taken for it."""
    rows, (y, x) = plain(screen.rows), (screen.pane.cursor_y, screen.pane.cursor_x)
    top = next((at for at in range(min(y, len(rows)) - 1, -1, -1) if re.match(face.box_top, rows[at])), None)
    bottom = next((at for at in range(y, len(rows)) if re.match(face.box_bottom, rows[at])), None)
    if top is None or bottom is None or bottom == y or not re.match(face.box_start, rows[top + 1]):
        return None
    border = re.match(r" *\S+", rows[bottom])
    width = cells(border[0]) + 1 if border else screen.pane.width
    inside = [_cropped(row, width) for row in rows[top + 1 : bottom]]
    before_cursor = "\n".join([*inside[: y - top - 1], _cropped(rows[y], x).ljust(x)])
    above = [_cropped(row, width) for row in rows[: top if rows[top] else top + 1]]  # a box may have no top border
    is_empty = bool(re.fullmatch(face.empty_box, before_cursor))
    return Box(above, inside, _text(rows[bottom + 1 :]), (y - top - 1, x), is_empty)


def above_last_box(face: Face, lines: list[str]) -> list[str]:
    """For scrollback, where there is no cursor to go by."""
    pairs = reversed(list(enumerate(pairwise(lines))))
    tops = (at for at, (top, first) in pairs if re.match(face.box_top, top) and re.match(face.box_start, first))
    return lines[: next(tops, len(lines))]


def conversation(face: Face, above: list[str]) -> list[str]:
    """The rows of prompts and answers, from those above the box."""
    return re.sub(face.not_conversation, "", "\n".join(above), count=1).split("\n")


def after_prompt(face: Face, rows: list[str], turns: int = 1) -> str | None:
    """What follows the last prompt, or an earlier one. None unless these rows have that prompt."""
    text = "\n".join(rows)
    echoes = list(re.finditer(face.prompt_echo, text, re.MULTILINE))
    return text[echoes[-turns].end() :].strip("\n") if len(echoes) >= turns else None


def plain(rows: list[str]) -> list[str]:
    return [row.replace("\xa0", " ").rstrip() for row in rows]


def _text(rows: list[str]) -> str:
    return "\n".join(plain(rows)).rstrip()


def _cropped(row: str, width: int) -> str:
    if len(row) * 2 <= width:
        return row
    return row[: sum(end <= width for end in accumulate(each.usual for each in widths(row)))].rstrip()
