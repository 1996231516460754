"""Separates a script's code from its strings and comments."""

import re
from dataclasses import dataclass

_QUOTED = r""""(?:[^"\\\n]|\\.)*+"?|'(?:[^'\\\n]|\\.)*+'?"""
_TRIPLE = "|".join(rf"{quote}{{3}}(?:[^\\{quote}]|\\.|{quote}(?!{quote}{quote}))*+(?:{quote}{{3}})?" for quote in "\"'")
_REGEX = r"(?<=[=(,:])[ ]?/(?![/*])(?:[^/\\\n]|\\.){1,200}+/"
_LEXERS = {
    "python": re.compile(rf"(?P<text>(?:\b[rRbBfFu]{{1,2}})?(?:{_TRIPLE}|{_QUOTED}))|#[^\n]*", re.DOTALL),
    "javascript": re.compile(rf"(?P<text>{_QUOTED}|`(?:[^`\\]|\\.)*+`?)|//[^\n]*|/\*(?:.*?\*/|.*)|{_REGEX}", re.DOTALL),
    "": re.compile(rf"(?P<text>{_QUOTED})|^[ \t]*+#[^\n]*", re.DOTALL | re.MULTILINE),
}
_PYTHON_FIELD = re.compile(r"(?<!\{)\{([^{}]++)\}")
_JAVASCRIPT_FIELD = re.compile(r"\$\{([^{}]*+)\}")
STRING = r'"(\d++)"'


@dataclass(frozen=True)
class Masked:
    """Code without comments, in which each string is its number in quotes."""

    code: str
    strings: list[str]  # a field of a template reads `$field`

    def strings_in(self, code: str) -> list[str]:
        return [self.strings[int(number)] for number in re.findall(STRING, code)]


def masked(source: str, dialect: str) -> Masked:
    strings: list[str] = []
    fields: list[str] = []

    def mask(found: re.Match[str]) -> str:
        if not (literal := found["text"]):
            return " "
        quoted = literal.lstrip("rRbBfFu")
        width = 3 if quoted[:3] in ('"""', "'''") else 1
        text = re.sub(r"""\\(["'`\\])""", r"\1", quoted[width:].removesuffix(quoted[:width]))
        is_format = "f" in literal.removesuffix(quoted).lower()
        if field := _PYTHON_FIELD if is_format else _JAVASCRIPT_FIELD if quoted[0] == "`" else None:
            fields.extend(re.sub(_QUOTED, "_", each) for each in field.findall(text))
            text = field.sub("${field}", text)
        strings.append(text)
        return f'"{len(strings) - 1}"'

    code = _LEXERS[dialect].sub(mask, source)
    return Masked("\n".join([code, *fields]), strings)
