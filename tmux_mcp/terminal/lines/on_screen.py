"""Reads the line being edited off the screen."""

import re
from collections.abc import Iterable

from tmux_mcp.model import Screen
from tmux_mcp.terminal import prompts

_PROMPT_ENDS = (re.compile(r".*?[$#%❯›»λ] "), re.compile(r".*?[>➜→] "))  # noqa: RUF001


def line_after(screen: Screen, prompt: str) -> str | None:
    """All that follows the last showing of a prompt, as a recalled command may span lines."""
    lines = _unwrapped(screen.lines if screen.pane.alternate_screen else screen.anchor, screen.pane.width)
    starts = [at for at, line in enumerate(lines) if f"{line} ".startswith(prompt)]
    return "\n".join(lines[starts[-1] :])[len(prompt) :] if starts and prompt.strip() else None


def prompt_at_cursor(screen: Screen, known_prompts: Iterable[str]) -> str:
    """The start of the cursor's line that looks like a prompt. Failing that, all of it."""
    line = prompts.whole_line(screen)
    if known := [prompt for prompt in known_prompts if prompt.strip() and line.startswith(prompt)]:
        return max(known, key=len)
    return next((found[0] for end in _PROMPT_ENDS if (found := end.match(line))), line)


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
        gap = -prompts.cells(joined[-1]) % width if joined and joined[-1] else width
        if gap <= 1:
            joined[-1] += " " * gap + line
        else:
            joined.append(line)
    return joined
