"""Withholds the text that may be a password before a call is written to disk."""

import re
from collections.abc import Mapping
from typing import Any

from tmux_mcp.model import Reading
from tmux_mcp.policy.commands.model import CommandClass
from tmux_mcp.policy.model import Action

WITHHELD = "[withheld]"

_NAMES_A_TARGET = ("pane_id", "session_name")
_NAMED_KEY = re.compile(r"(?i)(?:[CM]-)+.|\^.|Enter|Return|Esc(?:ape)?|B?Tab|B?Space|Up|Down|Left|Right|F\d\d?")
_MAY_ASK_FOR_ONE = re.compile(
    r"\b(?:sudo|su|doas|pkexec|ssh\S*|scp|sftp|rsync|\w*passwd|login|kinit|gpg|openssl|cryptsetup|mysql|psql|getpass)\b"
    r"|\bread\b.* -\w*s|\bgit\b.* (?:push|pull|fetch|clone)\b|\bstty -echo|-ask-\w"
)
_FLAG_OR_PATH = re.compile(r" (?:--?\w|[~.]*/\w)")


def storable_arguments(action: Action) -> dict[str, Any]:
    """Without what is typed at a password prompt, or where there may be one."""
    return {
        name: _storable(action, value) if name in action.typed_arguments else value
        for name, value in action.arguments.items()
    }


def storable_raw(raw: Mapping[str, Any]) -> dict[str, Any]:
    """For a call that failed before its pane was seen: any text in it may have been meant for such a prompt."""
    return {
        name: value if name in _NAMES_A_TARGET or value is None or isinstance(value, bool) else WITHHELD
        for name, value in raw.items()
    }


def may_hold_secret(action: Action) -> bool:
    """Whether anything is withheld: of its arguments, or of the lines that it completes."""
    texts = [each.text for each in action.submissions]
    return (
        action.at_secret_prompt or storable_arguments(action) != action.arguments or _storable(action, texts) != texts
    )


def _storable(action: Action, value: Any) -> Any:
    if action.at_secret_prompt:
        return WITHHELD
    if isinstance(value, list):
        return [_storable(action, each) for each in value]
    if isinstance(value, dict):
        return {name: _storable(action, each) for name, each in value.items()}
    is_script = any(each.reading is Reading.SCRIPT for each in action.submissions)  # a shell takes it whole
    if not isinstance(value, str) or (is_script and not action.reader_unknown):
        return value
    in_doubt, lines = action.reader_unknown, re.split(r"([\r\n]+)", value)
    for at in range(0, len(lines), 2):
        line = lines[at]
        if in_doubt and line.strip() and not _is_no_password(line):
            lines[at] = WITHHELD
        in_doubt = in_doubt or bool(_MAY_ASK_FOR_ONE.search(line[:1000]))
    return "".join(lines)


def _is_no_password(line: str) -> bool:
    """Only a key's name, or plainly a command. A passphrase may start with `make` or `cat` too."""
    if _NAMED_KEY.fullmatch(line):
        return True
    if " " not in line.strip():
        return False
    from tmux_mcp.policy.commands.classifier import classify  # loaded when first needed

    classes = {part.command_class for part in classify(line).parts}
    is_known = bool(classes) and CommandClass.UNKNOWN not in classes
    return CommandClass.DESTRUCTIVE in classes or (is_known and bool(_FLAG_OR_PATH.search(line)))
