"""Who will read what is typed into a pane."""

import re
from dataclasses import dataclass

from tmux_mcp.model import Reading, Submission
from tmux_mcp.programs.agents import AGENTS
from tmux_mcp.terminal.screen import prompts
from tmux_mcp.terminal.screen.state import Activity, Observation
from tmux_mcp.terminal.shell.dialects import Dialect

_OWN_LANGUAGE = re.compile(
    r"(?i)(?:i?python|node|deno|bun|irb|ruby|psql|mysql|mariadb|sqlite|duckdb|redis-cli|valkey-cli|mongosh"
    r"|n?vim?|vim\.\w+|nano|emacs|hx|micro|less|more|cat|tee)[\d.]*"
)
_REMOTE_PROMPTS = {
    "python": r">>> |\.\.\. |In \[\d+\]: ",
    "psql": r"\w+[=-][*!]?[#>] ",
    "mysql": r"mysql> |MariaDB \[.*\]> | +-> ",
    "sqlite3": r"sqlite> | +\.\.\.> ",
    "redis-cli": r"[\w.-]+:\d+(?:\[\d+\])?> ",
}
_WAY_OUT = re.compile(r"(?:exit|quit)\b.*\n|(?:\\q|:(?:w?q|x)a?!?)\s*\n|Z[ZQ]|^q|[\x03\x04\x18\x1a]")


@dataclass(frozen=True)
class Recipient:
    program: str | None = None  # None for a shell
    own_language: bool = False  # known not to hand its input to a shell
    secret: bool = False
    fullscreen: bool = False

    def submissions(self, text: str, raw: str) -> list[Submission]:
        """`text` is the finished lines. What a program leaves unread when it ends goes to the shell."""
        if self.secret:
            first, _, rest = text.partition("\n")
            return [Submission(first, Reading.STRAY), *([Submission(rest, Reading.AT_PROMPT)] if rest else [])]
        if self.program is None:
            return [Submission(text, Reading.AT_PROMPT)]
        found = [Submission(text, Reading.PROGRAM, self.program)]
        if not self.own_language:
            found += [Submission(line, Reading.STRAY) for line in dict.fromkeys([text, *text.split("\n")[:200]])]
        found += [Submission(escape, Reading.STRAY) for escape in re.findall(r"(?m)^!(.+)", text)[:200]]
        for way_out in list(_WAY_OUT.finditer(raw))[:20]:
            if leftover := raw[way_out.end() :].rpartition("\n")[0].strip():
                found.append(Submission(leftover, Reading.STRAY))
        return found


SHELL = Recipient()


def recipient_of(sight: Observation) -> Recipient:
    """A busy program that reads nothing leaves its input to the shell."""
    state, foreground = sight.state, sight.foreground
    line = prompts.whole_line(sight.view)
    if state.activity is Activity.SECRET:
        return Recipient(secret=True)
    if state.relayed:
        if state.activity is Activity.FULLSCREEN:
            return Recipient("less" if prompts.shows_pager(sight.view) else "vim", own_language=True, fullscreen=True)
        for program, prompt in _REMOTE_PROMPTS.items():
            if re.match(prompt, line):
                return Recipient(program)
        at_shell = prompts.has_text_after_prompt(line) or prompts.is_continuation(sight.view)
        asks = state.activity is Activity.QUESTION or (not line and prompts.shows_menu(sight.view))
        return Recipient(state.program) if asks and not at_shell else SHELL
    if state.activity is Activity.PROMPT or foreground is None:
        return SHELL
    if state.shell and (foreground.line_editor or (state.dialect is Dialect.POSIX and not foreground.reads_bytewise)):
        return SHELL
    if state.program in AGENTS and not foreground.canonical:
        return Recipient(state.program, own_language=True)
    known = bool(_OWN_LANGUAGE.fullmatch(state.program))
    if state.activity is Activity.BUSY:
        takes_keys = not foreground.canonical and not state.shell
        return Recipient(state.program) if known or takes_keys else SHELL
    fullscreen = state.activity is Activity.FULLSCREEN
    return Recipient(state.program, known and (fullscreen or len(foreground.processes) == 1), fullscreen=fullscreen)
