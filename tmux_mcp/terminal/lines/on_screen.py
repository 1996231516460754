"""Reads the line being edited off the screen."""

import re
from collections.abc import Iterable

from tmux_mcp.model import Screen, cells
from tmux_mcp.terminal.screen import prompts

_PROMPT_SIGN = re.compile(r"[$#%❯›»λ>→] ")  # noqa: RUF001


def line_after(screen: Screen, prompt: str) -> str | None:
    """All that follows the last showing of a prompt, as a recalled command may span lines."""
    lines = _unwrapped(screen.lines if screen.pane.alternate_screen else screen.anchor, screen.pane.width)
    starts = [at for at, line in enumerate(lines) if f"{line} ".startswith(prompt)]
    return "\n".join(lines[starts[-1] :])[len(prompt) :] if starts and prompt.strip() else None


def prompt_at_cursor(screen: Screen, known_prompts: Iterable[str]) -> str:
    """A prompt that is known to start the cursor's line, or else all of that line."""
    line = prompts.whole_line(screen)
    return max(
        (prompt for prompt in known_prompts if prompt.strip() and line.startswith(prompt)), key=len, default=line
    )


def perhaps_typed(prompt: str) -> list[str]:
    """The ends of a supposed prompt that may be text which someone else typed."""
    if prompt.startswith("➜"):  # it has no sign at its end
        return [] if prompt.endswith(" ") else [prompt[gap.end() :] for gap in re.finditer(" +", prompt)][:20]
    return list(filter(None, (prompt[sign.end() :] for sign in _PROMPT_SIGN.finditer(prompt))))[:20]


def text_at_cursor(screen: Screen, prompt: str) -> str:
    """Text far to the right of an empty line is a right-hand prompt."""
    left, right = prompts.whole_line(screen).removeprefix(prompt), prompts.around_cursor(screen)[1]
    if left or right[:4].strip():
        whole = line_after(screen, prompt)
        return whole if whole and len(whole) >= len(left) else left + right
    return ""


def _unwrapped(lines: list[str], width: int) -> list[str]:
    """zsh and fish wrap a line themselves, so tmux does not know to join it."""
    joined: list[str] = []
    for line in lines:
        gap = -cells(joined[-1]) % width if joined and joined[-1] else width
        if gap <= 1:
            joined[-1] += " " * gap + line
        else:
            joined.append(line)
    return joined
