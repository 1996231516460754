"""Turns text into the entries that a REPL needs, so that it means there what it would in a file."""

import ast
import re
import warnings
from dataclasses import dataclass

from tmux_mcp.programs.profile import Blocks
from tmux_mcp.terminal import keys
from tmux_mcp.terminal.screen.repls import Repl

_QUOTED_TAB = b"\x16\t"
_GOES_ON_FROM_ABOVE = re.compile(
    r"\n\s*(?:\.(?!(?:break|clear|editor|exit|help|load|save)(?:\s|$))[A-Za-z_$#]"
    r"|(?:else|catch|finally|instanceof|in)\b|[?:,+*|&%^<>=]|[-/]\s|!=)"
)
_WHOLE_STRING = re.compile(r"""(["'`])(?:\\.|(?!\1)[^\\])*+\1""")
_OPENS_A_STRING = re.compile(r"""["'`]|<<[~-]?\w|%[qQ]?[(\[{]""")


@dataclass(frozen=True)
class Entry:
    """Keys that end with what submits them, and the text that they will echo."""

    data: bytes
    text: str


def entries_for(text: str, repl: Repl, *, takes_pastes: bool) -> list[Entry]:
    """`text` is without its last Enter."""
    blocks = repl.profile.blocks if repl.profile else Blocks.WHOLE
    is_new_block = "\n" in text and not repl.wants_more
    if takes_pastes and blocks is not Blocks.BY_LINE:
        needs_blank_line = blocks is Blocks.PYTHON and not repl.wants_more and _needs_blank_line(text)
        text = _without_tabs(text) if blocks is Blocks.PYTHON and "\t" in text else text
        is_cell_magic = blocks is Blocks.PYTHON and is_new_block and text.startswith("%%")  # IPython's wants two
        return [_pasted(text + "\n" * (needs_blank_line + is_cell_magic))]
    lines, frame = text.split("\n"), repl.profile.block_frame if repl.profile else None
    quotes = repl.profile is not None and repl.profile.quotes_keys
    if blocks is Blocks.PYTHON and not repl.wants_more:
        lines = _python_lines(text)
    elif frame and is_new_block and (blocks is Blocks.FRAMED or _GOES_ON_FROM_ABOVE.search(text)):
        framed = f"{frame[0]}\n{text}\n{frame[1]}"
        return [Entry(_keys(framed, quotes_tabs=quotes), framed.rstrip("\n\x04"))]
    return [_pasted(line) if takes_pastes and "\t" in line else _typed(line, quotes_tabs=quotes) for line in lines]


def indented_with_spaces(text: str) -> str:
    """Unchanged if a string may span lines, as its tabs are data."""
    lines = [line for line in text.split("\n") if not line.lstrip().startswith("#")]
    if any(_OPENS_A_STRING.search(_WHOLE_STRING.sub("s", line)) for line in lines):
        return text
    return re.sub(r"(?m)^[ \t]+", lambda indent: indent[0].expandtabs(2), text)


def _pasted(text: str) -> Entry:
    data = text.encode() if text.isprintable() else keys.PASTE_START + text.encode() + keys.PASTE_END
    return Entry(data + keys.ENTER, text)


def _typed(line: str, *, quotes_tabs: bool) -> Entry:
    return Entry(_keys(line + "\n", quotes_tabs=quotes_tabs), line)


def _keys(text: str, *, quotes_tabs: bool) -> bytes:
    return text.encode().replace(b"\t", _QUOTED_TAB if quotes_tabs else b"\t").replace(b"\n", keys.ENTER)


def _python_lines(text: str) -> list[str]:
    """At Python's plain prompt, a blank line ends a block, and nothing else does."""
    lines, tree = text.split("\n"), _parsed(text)
    if tree is None:
        return lines
    strings = (node for node in ast.walk(tree) if isinstance(node, ast.Constant | ast.JoinedStr))
    in_string = {number for node in strings for number in range(node.lineno + 1, (node.end_lineno or 0) + 1)}
    if _goes_as_one(tree):
        kept = ((number in in_string, line) for number, line in enumerate(lines, start=1))
        return ["if 1:", *(line if is_text else f" {line}" for is_text, line in kept if is_text or line.strip()), ""]
    block_ends = {node.end_lineno for node in tree.body if _is_block(node)}
    typed = []
    for number, line in enumerate(lines, start=1):
        typed += [line] * (bool(line.strip()) or number in in_string) + [""] * (number in block_ends)
    return typed or lines


def _goes_as_one(tree: ast.Module) -> bool:
    """As one statement, a block stops at an error, and `input()` cannot read its next line.

    A bare word or number that the text does not define may be meant as just such an answer.
    """
    defined = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
    bare = [node.value for node in tree.body[1:] if isinstance(node, ast.Expr)]
    answers = any(isinstance(it, ast.Constant) or (isinstance(it, ast.Name) and it.id not in defined) for it in bare)
    must_be_first = any(isinstance(node, ast.ImportFrom) and node.module == "__future__" for node in tree.body)
    return len({node.lineno for node in tree.body}) > 1 and not (answers or must_be_first)


def _without_tabs(text: str) -> str:
    """The same code. Early versions of Python 3.13 take a tab for completion, even in a paste."""
    if (tree := _parsed(text)) is None:
        return text
    data = text.encode()
    line_starts = [0, 0, *(found.end() for found in re.finditer(b"\n", data))]
    parts: list[str] = []
    done = 0
    strings = [node for node in ast.walk(tree) if isinstance(node, ast.Constant | ast.JoinedStr)]
    for node in sorted(strings, key=lambda each: (each.lineno, each.col_offset)):  # the outermost first
        start = line_starts[node.lineno] + node.col_offset
        end = line_starts[node.end_lineno or 0] + (node.end_col_offset or 0)
        if start >= done and b"\t" in data[start:end]:
            parts, done = [*parts, data[done:start].decode(), ast.unparse(node)], end
    return "".join([*parts, data[done:].decode()]).expandtabs()


def _needs_blank_line(text: str) -> bool:
    """Python's editor runs several lines, or a block on one line, only after a blank one."""
    if "\n" in text:
        return not text.endswith("\n")
    tree = _parsed(text)
    return tree is not None and any(map(_is_block, tree.body))


def _is_block(node: ast.stmt) -> bool:
    return hasattr(node, "body") or isinstance(node, ast.Match)


def _parsed(text: str) -> ast.Module | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(text)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None
