"""Tells from the looks of a prompt that the person is in the middle of something there."""

import re

from tmux_mcp.model import Screen, cells
from tmux_mcp.programs import lookup
from tmux_mcp.terminal.screen import prompts

_SEARCH_LEFT = re.compile(r"\((?:failed )?(?:reverse-)?i-search\)[`']|^search: |^[/?:](?:$|[^\s/]*$(?<![$#%>]))")
_SEARCH_BELOW = re.compile(r"(?:failing |invalid )?(?:bck|fwd)(?:-i-search)?:|(?:execute|Where is): .*_$|[/?].*_$")
_MAIN_PROMPT = re.compile(r"[@~/]")
_UP_TO_A_SIGN = re.compile(r"[^\w\s'\"`\\&|(){}\[\]<=:;,./~@*?!+-] ")
_QUOTED = re.compile(r"""\\.|'[^']*'|"(?:\\.|[^"\\])*"|`[^`]*`|(?<!\S)#.*?(?=\n|$)""", re.DOTALL)
_HEREDOC = re.compile(r"""(?<!<)<<(?!<)-? *['"\\]?([A-Za-z_]\w*)""")
_GOES_ON = re.compile(r"(?:&&|\S\s*\|\|?&?|\\)\s*$")
_OPENS = re.compile(r"(?:^|[;&|(\n]|\b(?:then|do|else) )\s*(?:if|for|while|until|case|select)\s|[({]")
_CLOSES = re.compile(r"[;&\n]\s*(?:fi|done|esac|end)\b|[)}]")


def shows_any(screen: Screen) -> bool:
    return shows_search(screen) or shows_continuation(screen) or command_above(screen) is not None


def shows_search(screen: Screen) -> bool:
    """bash and fish search on the cursor's row, and zsh below it."""
    below = screen.rows[screen.pane.cursor_y + 1 :]
    return bool(_SEARCH_LEFT.search(prompts.whole_line(screen))) or any(map(_SEARCH_BELOW.match, below))


def shows_continuation(screen: Screen) -> bool:
    """Whether the shell's own prompt asks for the rest of a command."""
    left = prompts.before_cursor(screen)
    return lookup.is_continuation_prompt(left) or left.isspace()  # fish only indents


def command_above(screen: Screen) -> str | None:
    """A command that was entered at another prompt than this one, and whose syntax is not complete.

    The person can make any text the prompt for its rest, so only the command itself tells.
    """
    left = prompts.before_cursor(screen)
    if _MAIN_PROMPT.search(left):
        return None
    rows, rest = screen.rows[: screen.pane.cursor_y], list[str]()
    while rows and left.strip() and rows[-1].startswith(left.rstrip()):
        rest.insert(0, rows.pop()[len(left) :])
    if len(rest) >= screen.pane.height - 1 and not _UP_TO_A_SIGN.search(left.replace(">", "")):
        return "\n".join(rest)  # its start has left the screen
    head = rows.pop() if rows else ""
    while rows and cells(rows[-1]) >= screen.pane.width - 1:
        head = rows.pop() + head
    if any(row.endswith("^C") for row in (head, *rest)):
        return None
    head = re.sub(r"(?<=\S) {4,}\S.*", "", head)  # a prompt on the right
    if sign := _UP_TO_A_SIGN.search(head):
        if re.search(rf"\w{re.escape(head[: sign.end()])}$", left):
            return None  # the same prompt again, after output that did not end its line
        text = "\n".join([head[sign.end() :], *rest])
        return text if _is_incomplete(text) else None
    has_words = " " in head.strip() and not head.lstrip().startswith("|")  # unlike a theme's upper row, or a table's
    return head if has_words and not rest and _GOES_ON.search(head) else None


def _is_incomplete(text: str) -> bool:
    if heredoc := _HEREDOC.search(text):
        return heredoc[1] not in text.split("\n")
    bare = _QUOTED.sub("x", text)
    is_open = len(_OPENS.findall(bare)) > len(_CLOSES.findall(bare)) or bool(re.search(r"\bcase\b(?!.*esac)", bare))
    return is_open or bool(re.search("['\"`]", bare) or _GOES_ON.search(bare))
