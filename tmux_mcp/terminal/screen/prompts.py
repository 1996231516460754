"""What the text around the cursor looks like. Behind ssh, that is all there is to go by."""

# ruff: noqa: RUF001
import re
from dataclasses import replace

from tmux_mcp.model import Screen, cells

_SIGN = "$#%>❯›»λ"
_SHELL_PROMPT = re.compile(
    r"(?:^|[^\d\s.]\d*|\s)% $|(?<![$#])[$#] ?$|[❯›»λ➜→] +$|[❯➜]$|\S> $|[~/@].* > $|^➜ .* $|@.*[%>] ?$"
)
_PROMPT_THEN_TEXT = re.compile(rf"[{_SIGN}] +\S|^➜ ")
_REPL_PROMPT = re.compile(
    r"^(?:>>>|\.\.\.|>|In \[\d+\]:|\s*\.\.\.:|\([A-Za-z+]*db\+*\)|ipdb>|irb.*[>*]|.*pry\(.*[>*]|iex.*>|\d+>"
    r"|(?:mysql|sqlite|sftp|ftp|julia|scala|ghci|php |jshell|duckdb|gnuplot|lua|nix-repl|SQL)>"
    r"|\s*(?:-|\.\.\.)>"
    r"|MariaDB \[.*\]>|\S+[=-][*!]?[#>]|[\d.]+:\d+(?:\[\d+\])?>) ?$"
)
_ZSH_CONTINUATION = re.compile(
    r"^(?:(?:[db]?quote|heredocd?|cmd(?:and|or|subst)|(?:err)?pipe|for(?:each)?|while|until|if|then|el(?:se|if)"
    r"|elif-then|case|select|function|cursh|subsh|array|math(?:subst)?|cond|braceparam) ?)+> $"
)
_SECRET = re.compile(
    r"(?i)(?<![/~])\b(?:pass(?:word|phrase|code)|pin|secret|token|otp|verification code)\b.*[:?>›][ *•●]*$"
)
_CHOICE = re.compile(r"(?i)\?[ )\]]*$|[\[(]y(?:es)?/no?\b[^\])]*[\])][ :?]*$|press (?:any key|enter|return)")
_LABEL = re.compile(r"[:>›] ?$|[\])] $")
_MENU = re.compile(r"^(?:\?|◆|◇) +\S|^\s*[❯›] +\S")
_PAGER = re.compile(r"^:$|\(END\)|--More--|^lines \d+-\d+|\(press (?:h for help|RETURN)")
_STATUS_LINE = re.compile(r"^\[.*\d+:\S+[*-]")


def split_row(row: str, column: int) -> tuple[str, str]:
    """A row's text on each side of a column. The left is padded, as tmux trims rows."""
    at = min(column, len(row))
    if not row.isascii():
        at = max(index for index in range(len(row) + 1) if cells(row[:index]) <= column)
    return row[:at] + " " * (column - cells(row[:at])), row[at:]


def around_cursor(screen: Screen) -> tuple[str, str]:
    return split_row(screen.rows[screen.pane.cursor_y], screen.pane.cursor_x)


def before_cursor(screen: Screen) -> str:
    return around_cursor(screen)[0]


def whole_line(screen: Screen) -> str:
    """The text before the cursor, with the full rows above that probably wrapped into it."""
    start = screen.pane.cursor_y
    while start and cells(screen.rows[start - 1]) >= screen.pane.width - 1:
        start -= 1
    return "".join(screen.rows[start : screen.pane.cursor_y]) + before_cursor(screen)


def inner_pane(screen: Screen) -> Screen:
    """The part of a nested tmux's screen that lies between the borders around the cursor."""
    left, right = around_cursor(screen)
    start = cells(left[: left.rfind("│") + 1])
    end = screen.pane.cursor_x + cells(right[: right.index("│")]) if "│" in right else screen.pane.width
    rows = [split_row(split_row(row, end)[0], start)[1].rstrip() for row in screen.rows]
    pane = replace(screen.pane, width=end - start, cursor_x=screen.pane.cursor_x - start)
    return replace(screen, pane=pane, rows=rows, lines=rows[: pane.cursor_y + 1])


def has_tmux_status_line(screen: Screen) -> bool:
    return any(_STATUS_LINE.match(row) for row in (screen.rows[-1], screen.rows[0]))


def is_shell_prompt(text: str) -> bool:
    return bool(_SHELL_PROMPT.search(text)) and not is_repl_prompt(text)


def has_text_after_prompt(text: str) -> bool:
    return bool(_PROMPT_THEN_TEXT.search(text))


def is_repl_prompt(text: str) -> bool:
    return bool(_REPL_PROMPT.match(text))


def is_continuation(screen: Screen) -> bool:
    """Whether the shell waits for the rest of a command that was begun on a row above."""
    left = before_cursor(screen)
    if left == "> ":
        above = [row for row in screen.rows[: screen.pane.cursor_y] if not row.startswith(">")]
        while len(above) > 1 and cells(above[-2]) >= screen.pane.width - 1:
            above[-2:] = [above[-2] + above[-1]]
        return bool(above and re.search(r"[$#%] \S", above[-1]))
    return bool(_ZSH_CONTINUATION.match(left)) or left.isspace()  # fish only indents


def asks_secret(text: str) -> bool:
    return bool(_SECRET.search(text)) and not is_shell_prompt(text)


def asks_yes_or_no(text: str) -> bool:
    return bool(re.search(r"(?i)[\[(]y(?:es)?/no?\b", text))


def asks_choice(text: str) -> bool:
    return bool(_CHOICE.search(text))


def asks_question(text: str) -> bool:
    return asks_choice(text) or bool(_LABEL.search(text))


def shows_menu(screen: Screen) -> bool:
    row = screen.pane.cursor_y
    return any(_MENU.match(text) for text in screen.rows[max(row - 6, 0) : row + 1] if text[:1] != "❯")


def shows_pager(screen: Screen) -> bool:
    return screen.pane.cursor_y == screen.pane.height - 1 and bool(_PAGER.search(screen.rows[-1]))
