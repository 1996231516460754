"""Follows the expressions with which a script names the paths that it removes."""

import re
from collections import Counter, defaultdict

from tmux_mcp.policy.commands.languages.masking import STRING, Masked
from tmux_mcp.policy.commands.paths import FRESH_TEMP_PATH, UNKNOWN

_FRESH = re.compile(
    r"(?:await )?(?:\w+\.)*(?:mkdtemp|mkstemp|mktemp|NamedTemporaryFile|TemporaryDirectory"
    r"|makeTemp(?:Dir|File)(?:Sync)?)"
    r"\((?![^()]*\bdir\b)[^()]*\)(?:\.name|\[1\])?"
)
_TEMP_FOLDER = re.compile(r"(?:\w+\.)*(?:gettempdir|tmpdir)\(\)")
_JOINING = re.compile(r"(?:await )?(?:\w+\.)*(?:Path|str|join|mkdtemp(?:Sync)?)\((.*)\)")
_BINDING = re.compile(r"(?<![\w.])(\w++) *+(?<![=!<>])=(?![=>]) *+([^;\n]*+)|\bwith ([^\n]{1,200}?) as (\w++)")
_OTHER_BINDING = re.compile(
    r"\b(?:for|lambda|def|function|import|global)\b[^\n:{]{0,200}?(?=\b(?:in|of)\b|[:{\n]|$)|\b\w++ *+[-+/:]="
    r"|^[ \t]*+(?:const |let |var )?[(\[{]?\w++(?:, *+\w++)++ *+[)\]}]? *+=(?! *+[\w.]*mkstemp)|[\w, ]{1,80}+\)? *+=>",
    re.MULTILINE,
)
_DEEPEST = 4


class ScriptPaths:
    """Knows the variables of a script that are set exactly once."""

    def __init__(self, script: Masked) -> None:
        self._script = script
        self._bound: dict[str, list[str]] = defaultdict(list)
        for name, value, opened, alias in _BINDING.findall(script.code):
            self._bound[name or alias].append((value or opened).strip())
        self._rebound = Counter(re.findall(r"\w+", " ".join(_OTHER_BINDING.findall(script.code))))
        self._moves = bool(re.search(r"\b(?:chdir|symlink\w*|rename\w*|move)\(", script.code))

    def path(self, expression: str, depth: int = 0) -> str:
        expression = expression.strip()
        if depth > _DEEPEST or len(expression) > 200 or self._moves:
            return UNKNOWN
        if string := re.fullmatch(STRING, expression):
            return self._script.strings[int(string[1])]
        if _TEMP_FOLDER.fullmatch(expression):
            return "/tmp"
        if _FRESH.fullmatch(expression) and not re.search(r'mkdtemp\("', expression):
            return FRESH_TEMP_PATH
        if variable := re.fullmatch(r"(\w+)(?:\.name)?", expression):
            value = self.value(variable[1])
            return (
                self.path(value, depth + 1)
                if value and (variable[0] == variable[1] or _FRESH.match(value))
                else UNKNOWN
            )
        steps = outside_brackets(expression, "/")
        if len(steps) == 1:
            joining = _JOINING.fullmatch(expression)
            steps = outside_brackets(joining[1], ",") if joining else []
        paths = [self.path(step, depth + 1) for step in steps]
        return "/".join(paths) if paths and not any(path.startswith("/") for path in paths[1:]) else UNKNOWN

    def value(self, name: str) -> str:
        values = set(self._bound.get(name, ()))
        return values.pop() if len(values) == 1 and name not in self._rebound else ""


def outside_brackets(code: str, separator: str) -> list[str]:
    """Splits at each separator outside brackets, and stops at a bracket that it did not open."""
    pieces, depth = [""], 0
    for char in code:
        depth += (char in "([{") - (char in ")]}")
        if depth < 0:
            break
        if char == separator and not depth:
            pieces.append("")
        else:
            pieces[-1] += char
    return pieces
