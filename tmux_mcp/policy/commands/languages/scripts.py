"""Judges Python, JavaScript, Ruby, Perl and the like by their well-known calls, and so never as a read."""

import re
import shlex

from tmux_mcp.policy.commands.languages.masking import STRING, Masked, masked
from tmux_mcp.policy.commands.languages.reading import Reading
from tmux_mcp.policy.commands.languages.script_paths import ScriptPaths, outside_brackets
from tmux_mcp.policy.commands.languages.sql import read_sql
from tmux_mcp.policy.commands.model import CommandClass
from tmux_mcp.policy.commands.paths import UNKNOWN

_REMOVES_PATH = (
    r"rmtree|remove_tree|removedirs|rmdir|unlink|(?:rm|rmdir|unlink|remove|emptyDir|truncate|rimraf)Sync|rm_rf?|rm_f"
    r"|remove_(?:entry|dir)\w*|os\.(?:remove|truncate)|(?:fs|fsp|promises|FileUtils)\.rm|(?:File|Dir)\.delete"
    r"|(?:Deno|fs|fse)\.(?:remove|truncate|emptyDir)|(?<![.\w])(?:rm|rimraf)(?=\()"
)
_DESTRUCTIVE = re.compile(
    rf"\b(?P<path>{_REMOVES_PATH})\b"
    r"|\b(?P<signal>killpg|os\.kill|(?:process|Process|Deno)\.kill)\b"
    r"|\b(?:(?:delete|destroy|drop)_(?:all|table|database|collection|bucket|objects?|many)"
    r"|drop(?:Database|Collection|Table|Schema)|deleteMany|flushall|flushdb|terminate_instances)\b"
    r"|(?<=\))\.(?:delete\(\)|(?P<method>rm\()|remove\(\)|truncate\()"
)
_ONLY_NAMES = re.compile(
    r"^[ \t]*+(?:from \S++ )?import (?![^\n;]*\bas\b)[^\n;(]*|\{[\w, ]*+\} *+= *+require", re.MULTILINE
)
_ONLY_AN_OPTION = re.compile(r"\s*(?:\{|(?!dir_fd)\w+ ?[=:]|True|signal\.|\d|\Z)")
_RECEIVER = re.compile(r"(?:(?<![\w.])(?:(?:\w+\.)?Path)?\([^()]*\)|(?<![\w.])\w+)(?=\.\Z)")
_SHELL_OUT = re.compile(
    r"(?:\b(?:system|[pP]open|(?<! \.)exec|execSync|execFile(?:Sync)?|execa\w*+|spawn(?:Sync)?"
    r"|shell_exec|passthru|os\.execute|check_output|check_call|get(?:status)?output|(?:subprocess|sp)\.(?:run|call)"
    r"|Deno\.(?:Command|run))\b"
    r'\s*+\(?|\$(?="))'
    rf"((?:(?:[\[\s,{{]|\b(?:args|cmd) ?[:=])*+{STRING})++)"
)
_NOTHING_ADDED = re.compile(r"[\s,]*+\]?\s*+(?:[)};]|,\s*+(?:\w++ ?[=:]|[{(]|function\b)|\Z)|,\s*+\w++ ?=|[ \t]*+\n")
_SHELL_ESCAPE = re.compile(r"^[ \t]*+(?:!+(?!=)|%s[xc] |%system |%(?=rm))(.+)|%x[({](.{1,500}?)[)}]", re.MULTILINE)
_BACKTICKS = re.compile(r"`([^`\n]+)`")
_QUERY = re.compile(rf"\b(?:execute|executescript|query|exec|raw|run|sql|unsafe)\w*+(?:\(\s*+(?:text\()?)?{STRING}")
_RAW_QUERY = re.compile(rf"\$(?:execute|query)Raw\w*+\(?{STRING}")
_IN_MEMORY = ":memory:"
_DIALECTS = {
    "python": re.compile(r"[ib]?py(?:thon|py)?[\d.]*"),
    "javascript": re.compile(r"node(?:js)?|deno|bun|tsx|ts-node|zx"),
}


def dialect_of(program: str) -> str:
    return next((dialect for dialect, names in _DIALECTS.items() if names.fullmatch(program)), "")


def read_script(code: str, dialect: str = "") -> Reading:
    script = masked(code, dialect)
    shell = [_command_line(script, call) for call in _SHELL_OUT.finditer(script.code)]
    if dialect != "javascript":
        shell += [_unmasked(script, each[1] or each[2]) for each in _SHELL_ESCAPE.finditer(script.code)]
    if not dialect:
        shell += [_unmasked(script, text) for text in _BACKTICKS.findall(script.code) if "${" not in text]
    for query in (
        () if _IN_MEMORY in script.strings else (*_QUERY.finditer(script.code), *_RAW_QUERY.finditer(script.code))
    ):
        text = script.strings[int(query[1])]
        if _looks_like_sql(text) and (reading := read_sql(text)).command_class is CommandClass.DESTRUCTIVE:
            return Reading(reading.command_class, reading.reason, tuple(shell))
    bare = _ONLY_NAMES.sub("", script.code)
    if not (calls := list(_DESTRUCTIVE.finditer(bare))):
        return Reading(CommandClass.UNKNOWN, "runs code that may do anything", tuple(shell))
    paths = ScriptPaths(script)
    targets = [target for call in calls if (target := _target(call, paths)) is not None]
    reason = f"calls {calls[0][0].strip('.()')}, which destroys something"
    return Reading(CommandClass.DESTRUCTIVE, reason, tuple(shell), tuple(targets), routine=not targets)


def _looks_like_sql(text: str) -> bool:
    """`run("kill 7")` and `exec("truncate -s 0 f")` are shell commands."""
    return not re.match(r"\s*(?:kill|shutdown|truncate -|(?:update|delete|drop|purge)\s*$)", text)


def _target(call: re.Match[str], paths: ScriptPaths) -> str | None:
    """The path that the call removes, or None if it only signals a process that the script started."""
    start = call.end() - bool(call["method"])
    following = call.string[start : start + 200]
    first, *others = outside_brackets(following[1:], ",") if following.startswith("(") else [UNKNOWN]
    first = first.strip() if all(map(_ONLY_AN_OPTION.match, others)) else UNKNOWN
    if call["signal"]:
        child = re.fullmatch(r"(?:os\.getpgid\(|-)?(\w+)\.pid\)?", first)
        return None if child and re.match(r"(?:\w+\.)?(?:Popen|spawn|fork)\(", paths.value(child[1])) else UNKNOWN
    if not (call["path"] or call["method"]):
        return UNKNOWN
    if not first or first.startswith("missing_ok"):
        receiver = _RECEIVER.search(call.string[max(call.start() - 100, 0) : call.start()])
        first = receiver[0].removeprefix("(").removesuffix(")" * receiver[0].startswith("(")) if receiver else UNKNOWN
    return paths.path(first)


def _command_line(script: Masked, call: re.Match[str]) -> str:
    """Whatever the code adds to the strings is one more argument."""
    strings = [text for text in script.strings_in(call[1]) if text] or [""]
    line = " ".join(strings) if " " in strings[0] else shlex.join(strings)
    return line if _NOTHING_ADDED.match(call.string, call.end()) else f"{line} $more"


def _unmasked(script: Masked, code: str) -> str:
    return re.sub(STRING, lambda found: shlex.quote(script.strings[int(found[1])]), code)
