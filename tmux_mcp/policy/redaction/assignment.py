"""Decides whether a value under a secret's name is a secret, and not code, a path or prose."""

import re
from typing import NamedTuple

from tmux_mcp.policy.redaction.placeholders import is_placeholder
from tmux_mcp.policy.redaction.words import is_ordinary

_HARMLESS_NAME = re.compile(rb"(?i)pub(?:lic|lishable)?_?key|gpg_key|(?:page|next|max|[be]os|pad|unk)_?token")
_SURE_KEY_NAME = re.compile(rb"(?:API|ACCESS|SECRET|PRIVATE|SIGNING|ENCRYPTION|MASTER|LICENSE|ACCOUNT|AUTH|APP)_KEY")
_PATH = re.compile(rb"(?:~|\.{1,2})?/[\w./@-]*+")
_CALL_OR_INDEX = re.compile(rb"[&*]?[A-Za-z_][\w.:]*+(?:!?\(|\[|<[A-Za-z])")
_SYNTAX = re.compile(rb"[=:\[{(]|#$|f$|f[\"']|[|>][+-]?$|[&!]\w+$(?<!\d)|-$")
_IDENTIFIER = re.compile(rb"[A-Za-z_][A-Za-z_.]*+")
_TYPE = re.compile(rb"str|string|String|bytes|int|bool|boolean|number|any|Any|[A-Za-z]*(?:Token|Str|Key|Credentials)T?")
_MORE_CODE_OR_PROSE = re.compile(rb"[,;:)]| +[^\s#]")
_SHORTEST_UNNAMED_KEY = 16


class Assignment(NamedTuple):
    """A name that suggests a secret, the value given to it, and the text around them."""

    before: bytes
    name: bytes
    separator: bytes
    value: bytes
    quoted: bool
    after: bytes

    def holds_secret(self) -> bool:
        if is_placeholder(self.value) or self._is_path() or self._is_setting():
            return False
        if self.quoted:
            # In input("Password: ") the quote closes the name's string.
            return not (self.before.count(b'"') % 2 and self.value.startswith((b")", b",", b" ")))
        if self.separator == b"=" and (self.name.isupper() or self.name.startswith(b"--")):
            return not self._is_metavariable() and not (_CALL_OR_INDEX.match(self.value) and self._ends_call())
        if self.separator.isspace():
            return not is_ordinary(self.value) or any(map(bytes.isdigit, (self.value[:1], self.value[-1:])))
        return not self._is_location() and not self._is_code_or_prose()

    def _is_path(self) -> bool:
        # A base64 secret may start with a slash too.
        if not _PATH.fullmatch(self.value):
            return False
        root = self.value.lstrip(b"~/").partition(b"/")[0]
        return b"." in self.value or is_ordinary(self.value) or (len(root) > 2 and is_ordinary(root))

    def _is_setting(self) -> bool:
        if _HARMLESS_NAME.search(self.name):
            return True
        if b"_KEY" in self.name and not _SURE_KEY_NAME.search(self.name):
            return len(self.value) < _SHORTEST_UNNAMED_KEY or (is_ordinary(self.value) and not self.value.isalnum())
        is_count = self.value.isdigit() and len(self.value) < 6
        return is_count and not self.name.lower().endswith((b"password", b"passwd", b"pwd"))

    def _is_metavariable(self) -> bool:
        return self.name.startswith(b"--") and self.value == self.name[2:].upper().replace(b"-", b"_")

    def _ends_call(self) -> bool:
        return self.after.startswith((b")", b'"', b"'")) or self.value.endswith(b"]")

    def _is_location(self) -> bool:
        """Such as `/etc/passwd: ASCII text` or `arn:aws:secretsmanager:secret:name`."""
        return self.separator == b":" or (self.separator.startswith(b":") and self.before.endswith(b"/"))

    def _is_code_or_prose(self) -> bool:
        if _SYNTAX.match(self.value) or _CALL_OR_INDEX.match(self.value) or _TYPE.fullmatch(self.value):
            return True
        if not _IDENTIFIER.fullmatch(self.value) or not is_ordinary(self.value):
            return False
        if self.separator == b"=":
            return self.after.startswith((b",", b")")) or self.value.startswith((b"self.", b"args."))
        is_variable = b"=" in self.separator and (b"_" in self.value or self.name.endswith(self.value))
        return is_variable or b"." in self.value or bool(_MORE_CODE_OR_PROSE.match(self.after))
