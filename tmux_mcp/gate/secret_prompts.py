"""Tells whether a pane's input is known not to go to a password prompt, in whatever language that is worded."""

import re

from tmux_mcp.model import Foreground
from tmux_mcp.programs import lookup
from tmux_mcp.programs.profile import Kind
from tmux_mcp.terminal.screen import prompts
from tmux_mcp.terminal.screen.state import Activity, Observation

_SHELL_AND_ITS_LINE = re.compile(r"^(?:\S*(?:[@~/].*)?[$#%]|.*[❯➜]) (?!.*[:：?] *$)")  # noqa: RUF001


def is_reader_known(observation: Observation, *, shell_is_editing: bool = False) -> bool:
    """It lists the readers that take no secrets, as no list could hold every prompt that asks for one.

    `shell_is_editing` is the word of the hooks, which holds behind a relay too.
    """
    state, view, foreground = observation.state, observation.view, observation.foreground
    line = prompts.whole_line(view)
    if state.activity is Activity.SECRET:
        return False
    if foreground and not state.relayed:
        return _is_known_here(observation, foreground, line, shell_is_editing=shell_is_editing)
    if shell_is_editing or prompts.shows_pager(view) or _is_plain_question(line):
        return True
    if state.activity is Activity.FULLSCREEN:
        return False
    return bool(_SHELL_AND_ITS_LINE.match(line)) or (state.activity is Activity.PROMPT and _has_a_place(line))


def _is_known_here(observation: Observation, foreground: Foreground, line: str, *, shell_is_editing: bool) -> bool:
    activity = observation.state.activity
    if activity is Activity.PROMPT:  # fish's `read -s` has the modes of its line editor, and shows a dot for each key
        is_usual = prompts.is_shell_prompt(line) or prompts.has_text_after_prompt(line)
        return shell_is_editing or not foreground.line_editor or (is_usual and not line.endswith("●"))
    if foreground.canonical:  # a busy program may be about to ask
        return activity is Activity.QUESTION and foreground.echo
    kinds = {profile.kind for process in foreground.processes if (profile := lookup.running_as(process.argv))}
    if Kind.AGENT in kinds or prompts.shows_pager(observation.view):
        return True
    if kinds & {Kind.EDITOR, Kind.PAGER}:  # they ask on their last row
        return observation.view.pane.cursor_y < observation.view.pane.height - 1 or not line.rstrip("*").endswith(": ")
    return _is_plain_question(line)


def _is_plain_question(line: str) -> bool:
    """A REPL's prompt, or one for yes or no."""
    is_repl = lookup.prompting_in(line) or lookup.is_continuation_prompt(line) or line in ("> ", ">>> ", "... ")
    return bool(is_repl) or bool(re.search(r"(?i)[\[(]y(?:es)?/no?\b[^\])]*[\])][ :?]*\w{0,3}$", line))


def _has_a_place(prompt: str) -> bool:
    """`Kennwort> ` ends as fish's prompt does, but names no folder."""
    return bool(re.search(r"(?<!\w)[~/]", prompt))
