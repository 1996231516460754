"""Finds a terminal's answers on a prompt's line. A binary file can ask it questions, and it answers by typing."""

import re
from collections.abc import Collection

from tmux_mcp.model import Screen
from tmux_mcp.terminal.screen import prompts

# What line editors keep of a report on the device, the cursor or the size.
_ON_THE_LINE = re.compile(r"(?:(?:\^\[)?\[?[?>]?(?:\d*+(?:;\d++)++[cRt]|\d++R)|\[0n)++$")
_LONGEST = 200
_ECHOED = re.compile(r"\^\[\[[?>]?[\d;]+[cRtn]")


def eraser(screen: Screen, empty_prompts: Collection[str]) -> bytes:
    """The keys that take them away, if nothing else is on the line."""
    left = prompts.whole_line(screen)
    found = _ON_THE_LINE.search(left[-_LONGEST:]) if left[-1:].isalpha() else None
    return b"\x7f" * len(found[0]) if found and _is_prompt(left.removesuffix(found[0]), empty_prompts) else b""


def wait_unseen(left: str, empty_prompts: Collection[str]) -> bool:
    """Without a line editor, they show before the prompt, and the shell reads them with its next line."""
    return bool(_ECHOED.search(left)) and _is_prompt(left, empty_prompts)


def _is_prompt(text: str, empty_prompts: Collection[str]) -> bool:
    return prompts.is_shell_prompt(text) or any(prompt and text.endswith(prompt) for prompt in empty_prompts)
