"""Judges Python, JavaScript, Ruby, Perl and the like by their well-known calls, and so never as a read."""

import re
import shlex

from tmux_mcp.policy.commands.languages.reading import Reading
from tmux_mcp.policy.commands.languages.sql import read_sql
from tmux_mcp.policy.commands.model import CommandClass

_STRING = re.compile(r""""((?:[^"\\\n]|\\.)*+)"?|'((?:[^'\\\n]|\\.)*+)'?""")
_DESTRUCTIVE = re.compile(
    r"\b(?:rmtree|remove_tree|removedirs|rmdir|unlink|(?:rm|rmdir|unlink|remove|emptyDir|truncate)Sync|rm_rf?|rm_f|killpg"
    r"|remove_(?:entry|dir)\w*|os\.(?:remove|kill|truncate)|(?:process|Process)\.kill|(?:fs|promises|FileUtils)\.rm"
    r"|(?:File|Dir)\.delete|Deno\.remove|(?:delete|destroy|drop)_(?:all|table|database|collection|bucket|objects?|many)"
    r"|drop(?:Database|Collection)|deleteMany|flushall|flushdb|terminate_instances)\b"
    r"|(?<=\))\.(?:delete\(\)|rm\(|remove\(\)|truncate\()"
)
_SHELL_OUT = re.compile(
    r"\b(?:system|[pP]open|exec|execSync|execFile(?:Sync)?|spawn(?:Sync)?|shell_exec|passthru|os\.execute|check_output"
    r"|check_call|getoutput|(?:subprocess|sp)\.(?:run|call))\b\s*+\(?\s*+[rf]?"
    rf"((?:[\[\s,]*+(?:{_STRING.pattern}))++)"
)
_SHELL_ESCAPE = re.compile(r"^[ \t]*(?:!+|%s[xc] |%system |%(?=rm))(.+)|%x[({](.{1,500}?)[)}]", re.MULTILINE)
_BACKTICKS = re.compile(r"`([^`\n]+)`")
_QUERY = re.compile(rf"\b(?:execute|executescript|query|exec|raw)\w*\(\s*(?:text\()?f?(?:{_STRING.pattern})")


def read_script(code: str) -> Reading:
    bare = _STRING.sub('""', code)
    shell = (
        *(_command_line(call[1]) for call in _SHELL_OUT.finditer(code)),
        *(escape[1] or escape[2] for escape in _SHELL_ESCAPE.finditer(code)),
        *(text for text in _BACKTICKS.findall(bare) if "${" not in text),  # `${` marks a JavaScript template
    )
    if call := _DESTRUCTIVE.search(bare):
        return Reading(CommandClass.DESTRUCTIVE, f"calls {call[0].strip('.()')}, which destroys something", shell)
    for query in _QUERY.finditer(code):
        if (reading := read_sql(query[1] or query[2] or "")).command_class is CommandClass.DESTRUCTIVE:
            return Reading(reading.command_class, reading.reason, shell)
    return Reading(CommandClass.UNKNOWN, "runs code that may do anything", shell)


def _command_line(arguments: str) -> str:
    strings = [re.sub(r"""\\(["'\\])""", r"\1", double or single) for double, single in _STRING.findall(arguments)]
    strings = [text for text in strings if text] or [""]
    return strings[0] if " " in strings[0] else shlex.join(strings)
