"""The protocol of the hooks in `hooks.bash`, `hooks.zsh` and `hooks.fish`.

A hooked shell has an id, `PIDxRANDOM`, and a token for each prompt, `ID_COUNT`. It prints a prompt mark with that
token, and the marks of a line that is typed there carry it too. It answers two keys, whatever mode its editor is in:

- `ASK` gets the prompt mark again, and a verdict on the line.
- A `request` gets a verdict. If that is `ok`, its text is on the line and Enter is pressed, and that command's marks
  carry the job's nonce. A request has no line end, and so is harmless if something else reads it.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum

from tmux_mcp.terminal.shell.template import Template

ASK = b"\x1e,"  # no editor has a use for Ctrl-^, so one without hooks just shows the comma
ENTER_IF_OK = b"\x1e;"

_REQUEST = b"\x1e="
_LONGEST_TYPED = 8192  # editors, and their highlighters above all, are slow beyond this
_ESCAPED = re.compile(rb"[^ -$&-+\--\[\]-}]")
_NOT_FOR_AN_EDITOR = re.compile(
    r"[\x00-\x08\x0b-\x1f\x7f-\x9f]"
    r"|PROMPT_COMMAND|\bPS0\b|PROMPT_EOL_MARK"  # it may replace the hook that would report its end
    r"|\bexec\b.*>\s*\("  # its output goes through another process, which the script waits for
)
_ONLY_COMMENTS = re.compile(r"(?:\s*+#.*+)++\s*")  # which would leave the status as it was
_PLAIN_WORDS = re.compile(
    r"(?! *(?:if|for|while|until|case|select|function|coproc|time|then|el\w+|fi|do\w*|esac|in)\b)[\w ./=:@%+,-]+"
)


class Verdict(StrEnum):
    """What a hooked shell says of its line."""

    OK = "ok"  # empty, and no command is unfinished
    UNSURE = "unsure"  # empty, but something has replaced the hook that would tell of an unfinished command
    TEXT = "text"
    MORE = "more"  # a command that spans lines is unfinished
    STALE = "stale"  # the request was for an earlier prompt
    SCRIPT = "script"  # the text is not whole, or cannot be typed as it is


class Flag(StrEnum):
    """What a request says of its text."""

    CHECK = "c"  # its syntax may be bad, which costs bash a process to find out
    CLEARS_ERREXIT = "e"
    SCRIPT = "s"  # it only fetches a script, which prints its own marks


@dataclass(frozen=True, kw_only=True)
class Hooks:
    """One shell's hooks, and how to write to them."""

    code: Template
    install: Template  # runs @HOOKS@ at the first contact, or @SCRIPT@ if that shell cannot have them
    escape: bytes  # stands before a byte in hex
    closing: bytes  # ends a request
    in_own_process: Callable[[str], str]  # for a command that would end the shell

    def request(
        self, token: str, nonce: str, text: str, flags: str, receipt: str = "", left_of_prompt: str = ""
    ) -> bytes:
        """bash clears the prompt's row at a key, and so is told what earlier output stood there."""
        fields = (token, nonce, flags, receipt, left_of_prompt, text)
        escaped = (_ESCAPED.sub(lambda found: self.escape + b"%02x" % found[0][0], each.encode()) for each in fields)
        return _REQUEST + b",".join(escaped) + self.closing


def can_be_typed(command: str) -> bool:
    return len(command) <= _LONGEST_TYPED and not (
        _NOT_FOR_AN_EDITOR.search(command) or _ONLY_COMMENTS.fullmatch(command)
    )


def without_last_newlines(command: str) -> str:
    text = command.rstrip("\n")
    return command if text.endswith("\\") else text


def may_have_bad_syntax(command: str) -> bool:
    return not _PLAIN_WORDS.fullmatch(command)


def in_subshell(command: str) -> str:
    return f"(\n{command}\n)" if "\n" in command or "#" in command else f"( {command} )"


def shell_of(token: str) -> str:
    """The id of the shell that made a token."""
    return token.rpartition("_")[0]
