"""Recognises prompts and questions in the text around the cursor. Behind a relay, that is all there is to go by."""

# ruff: noqa: RUF001
import re
from collections.abc import Sequence
from dataclasses import replace

from tmux_mcp.model import Screen, cells, widths
from tmux_mcp.programs import lookup

_SIGN = "$#%>❯›»λ\ue0b0"
_SHELL_PROMPT = re.compile(
    r"(?:^|[^\d\s.]\d*|\s)% $|(?<![$#])[$#] ?$|[❯›»λ➜→] +$|[❯➜]$|\S> $|[~/@].* > $|^➜ .* $|@.*[%>] ?$"
    r"|\S@.* @ $"  # xonsh
    r"|[\ue0b0-\ue0d4] $"  # powerline's arrows
)
_PROMPT_THEN_TEXT = re.compile(rf"[{_SIGN}] +\S|^➜ ")
_THEME = re.compile(r"\w@\w|(?<!\w)[~/]|[^\w\x00-\x7f]")
_PASSWORD = (
    r"\b(?:pass(?:word|phrase|code|wort|satz|ord)|kennwort|mot de passe|phrase (?:secrète|de passe)|contraseña|senha"
    r"|palavra-passe|wachtwoord|lösenord|adgangskode|salasana|hasło|heslo|geslo|lozinka|jelszó|jelszava|parol[aăe]\w*"
    r"|şifre|пароль|парола|κωδικ\w+|kata sandi|mật khẩu|verification code|one-time code|(?-i:PIN|OTP))\b"
    r"|密码|密碼|口令|パスワード|パスフレーズ|암호|비밀번호|סיסמ|كلمة (?:المرور|السر)|รหัสผ่าน"
)
_MAYBE_SECRET = r"\b(?:pin|secret|token|otp)\b"
_AWAITS_ANSWER = r".*[:：?>›][ *•●]*$"
_SECRET = re.compile(rf"(?i)(?<![/~])(?:{_PASSWORD}|{_MAYBE_SECRET}){_AWAITS_ANSWER}")
_SURE_SECRET = re.compile(
    rf"(?i)(?<![/~])(?:{_PASSWORD}|(?:^\? |\b(?:enter|paste|type|provide|your)\b).*{_MAYBE_SECRET}){_AWAITS_ANSWER}"
    rf"|\[(?:input is )?(?:masked|hidden)\] *$|^\? .*(?:{_PASSWORD})[^()]*$"  # inquirer
)
_REPORTS_WORK = re.compile(r"(?i)^\W*(?!existing|missing|signing|unix)[a-z]+ing\b(?![@'])")
_ABOUT_A_SECRET = re.compile(
    r"(?i)\b(?:password|passphrase|token) (?:strength|policy|file|path|length|check|status|expir\w+|age|hint|name): *$"
)
_CHOICE = re.compile(r"(?i)\?[ )\]]*$|[\[(]y(?:es)?/no?\b[^\])]*[\])][ :?]*$|press (?:any key|enter|return)")
_WANTS_A_KEY = re.compile(r"(?i)[\[(]y(?:es)?/no?\b[^\])]*[\])][ :?]*$|^press (?:any key|enter|return)")
_LABEL = re.compile(r"[:>›] ?$|[\])] $")
_MENU = re.compile(r"^(?:\?|◆|◇) +\S|^\s*[❯›] +\S")
_MATCH_COUNT = re.compile(r". \d+/\d+\b")
_STATUS_LINE = re.compile(r"^\[.*\d+:\S+[*-]")
_AFTER_PROMPT = re.compile(rf"(?<=[{_SIGN}➜→:?] )")
_AFTER_TEXT = re.compile(rf"(?<=[^\s{_SIGN}➜→:?])(?=  )")
_AFTER_SIGN = re.compile(r"(?<=\S)(?=  )")


def split_row(row: str, column: int) -> tuple[str, str]:
    """A row's text on each side of a column. The left is padded, as tmux trims rows."""
    return _split(row, column, (_AFTER_PROMPT, _AFTER_TEXT))


def around_cursor(screen: Screen) -> tuple[str, str]:
    return _split(screen.rows[screen.pane.cursor_y], screen.pane.cursor_x, (_AFTER_TEXT, _AFTER_PROMPT, _AFTER_SIGN))


def _split(row: str, column: int, likely_places: Sequence[re.Pattern[str]]) -> tuple[str, str]:
    """Terminals disagree on the width of some emoji. Of the places that the column may then mean, a likely one wins."""
    if row.isascii():
        return row[:column].ljust(column), row[column:]
    padded = row + " " * (column + 2)
    usual = least = most = at = 0
    possible = []
    for index, width in enumerate(widths(padded), start=1):
        usual, least, most = usual + width.usual, least + width.least, most + width.most
        if least > column:
            break
        if usual <= column:
            at = index
        if least < most and column <= most:
            possible.append(index)
    at = next((index for place in likely_places for index in possible if place.match(padded, index)), at)
    return padded[:at] + " " * (0 if possible else column - cells(padded[:at])), row[at:]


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
    own_left, own_right = left.rpartition("│")[2], right.partition("│")[0]
    start = max(screen.pane.cursor_x - cells(own_left), 0) if "│" in left else 0
    end = screen.pane.cursor_x + cells(own_right) if "│" in right else screen.pane.width
    rows = [split_row(split_row(row, end)[0], start)[1].rstrip() for row in screen.rows]
    rows[screen.pane.cursor_y] = (own_left + own_right).rstrip()
    pane = replace(screen.pane, width=end - start, cursor_x=screen.pane.cursor_x - start)
    return replace(screen, pane=pane, rows=rows, lines=rows[: pane.cursor_y + 1])


def has_tmux_status_line(screen: Screen) -> bool:
    return any(_STATUS_LINE.match(row) for row in (screen.rows[-1], screen.rows[0]))


def is_shell_prompt(text: str) -> bool:
    return bool(_SHELL_PROMPT.search(text)) and not is_repl_prompt(text)


def may_be_prompt(screen: Screen) -> bool:
    """Whether nothing in its looks speaks against a shell's prompt."""
    left = before_cursor(screen)
    is_other = asks_choice(left) or (left != "> " and (is_repl_prompt(left) or is_repl_prompt(whole_line(screen))))
    return bool(left.strip()) and not left[-1].isalnum() and not is_other and not left.rstrip().endswith("...")


def has_a_theme(screen: Screen) -> bool:
    """Whether the prompt has a user, a folder or a symbol in it, or only signs, as a question seldom has."""
    return bool(_THEME.search(screen.rows[screen.pane.cursor_y])) or not any(map(str.isalnum, before_cursor(screen)))


def last_typed_line(screen: Screen) -> str | None:
    """With its prompt."""
    return next(filter(has_text_after_prompt, reversed(screen.anchor)), None)


def has_text_after_prompt(text: str) -> bool:
    return bool(_PROMPT_THEN_TEXT.search(text))


def is_repl_prompt(text: str) -> bool:
    return lookup.is_program_prompt(text)


def is_continuation(screen: Screen) -> bool:
    """Whether the shell waits for the rest of a command that was begun on a row above."""
    left = before_cursor(screen)
    if left == "> ":
        above = [row for row in screen.rows[: screen.pane.cursor_y] if not row.startswith(">")]
        while len(above) > 1 and cells(above[-2]) >= screen.pane.width - 1:
            above[-2:] = [above[-2] + above[-1]]
        return bool(above and re.search(r"[$#%] \S", above[-1]))
    return lookup.is_continuation_prompt(left) or left.isspace()  # fish only indents


def asks_secret(text: str) -> bool:
    """Errs towards yes."""
    return bool(_SECRET.search(text) or _SURE_SECRET.search(text)) and not is_shell_prompt(text)


def surely_asks_secret(text: str) -> bool:
    """`Refreshing token: ` and `Checking password policy: ` do not."""
    is_other = (
        is_shell_prompt(text) or asks_yes_or_no(text) or _REPORTS_WORK.match(text) or _ABOUT_A_SECRET.search(text)
    )
    return bool(_SURE_SECRET.search(text)) and not is_other


def asked_above(screen: Screen) -> bool:
    """Whether the cursor rests just below a question that wants a key."""
    row = screen.pane.cursor_y
    above = screen.rows[row - 1] if row and not screen.rows[row] else ""
    return bool(_WANTS_A_KEY.search(above))


def labels_secret_above(screen: Screen) -> bool:
    """Whether the cursor is in a dialog's field, or on an empty row, just below a request for one. Errs towards yes."""
    row, (left, right) = screen.pane.cursor_y, around_cursor(screen)
    if "│" in left and "│" in right:
        return any(re.search(_PASSWORD, text, re.IGNORECASE) for text in screen.rows[max(row - 3, 0) : row + 1])
    return row > 0 and not screen.rows[row] and surely_asks_secret(screen.rows[row - 1])


def asks_yes_or_no(text: str) -> bool:
    return bool(re.search(r"(?i)[\[(]\[?y(?:es)?\]?(?:/| or )\[?no?\b", text))


def asks_choice(text: str) -> bool:
    return bool(_CHOICE.search(text))


def asks_question(text: str) -> bool:
    return asks_choice(text) or bool(_LABEL.search(text))


def shows_menu(screen: Screen) -> bool:
    row = screen.pane.cursor_y
    return any(_MENU.match(text) for text in screen.rows[max(row - 6, 0) : row + 1] if text[:1] != "❯")


def draws_in_place(screen: Screen) -> bool:
    """dialog and `fzf --height` do without the alternate screen. The mouse alone may have been left on."""
    if screen.pane.mouse is None:
        return False
    row, (left, right) = screen.pane.cursor_y, around_cursor(screen)
    beside = screen.rows[max(row - 1, 0) : row + 2]
    return ("│" in left and "│" in right) or (left.startswith("> ") and any(map(_MATCH_COUNT.match, beside)))


def shows_pager(screen: Screen) -> bool:
    return screen.pane.cursor_y == screen.pane.height - 1 and lookup.is_pager_status(screen.rows[-1])
