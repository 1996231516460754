"""Judges sed and awk programs, which usually only print but can write files and run commands."""

import re

from tmux_mcp.policy.commands.languages.reading import Reading, worst_of
from tmux_mcp.policy.commands.model import CommandClass
from tmux_mcp.policy.commands.syntax.tokens import TooComplex

_LONGEST = 8_000
_PRINTS = Reading(CommandClass.READ, "only prints")
_WRITES = Reading(CommandClass.WRITE, "writes a file")

_SED_ADDRESS = re.compile(r"(?:\$\{\w+\}|\$[A-Za-z_]\w+(?=,)|[\s\d,$~+!;{}]|/(?:[^/\\]|\\.)*+/[IM]*)*+", re.DOTALL)
_SED_PRINTING = re.compile(r"[pPdDnNgGhHxlqQz=F](?![A-Za-z])|[:btT] *[^;\s]*|[aic](?:\\\n|.)*|[rR#].*")
_SED_REPLACING = re.compile(r"[sy]([^\\\n])(?:(?:\\.|(?!\1).)*+\1){2}([gpiImMe\d]*)", re.DOTALL)

_AWK_LITERAL = re.compile(r'"(?:[^"\\\n]|\\.)*+"|(?:^|(?<=[~(,!&|{};\n]))\s*+/(?:[^/\\\n]|\\.)++/')
_AWK_SHELL = re.compile(r'(?:\bsystem\s*\(|\|&?)\s*"((?:[^"\\]|\\.)*+)"|"((?:[^"\\]|\\.){1,500}+)"\s*\|&?\s*getline')
_AWK_RUNS = re.compile(r"\bsystem\b|(?<!\|)\|(?!\|)|@")
_AWK_PRINT = re.compile(r"\bprintf?\b([^;}]*)")
_AWK_GROUP = re.compile(r"\([^()]*\)")


def read_sed(script: str) -> Reading:
    _refuse_if_long(script)
    readings = [_PRINTS]
    position = 0
    while (address := _SED_ADDRESS.match(script, position)) and (position := address.end()) < len(script):
        if command := _SED_REPLACING.match(script, position):
            if "e" in command[2]:
                readings.append(Reading(CommandClass.UNKNOWN, "runs its output as commands"))
        elif not (command := _SED_PRINTING.match(script, position)):
            line = script[position:].partition("\n")[0]
            unknown = Reading(
                CommandClass.UNKNOWN, "has a script that may run commands", (line[1:],) * (line[0] == "e")
            )
            readings.append(_WRITES if line[0] in "wW" else unknown)
            position += len(line)
            continue
        position = command.end()
    return worst_of(readings)


def read_awk(program: str) -> Reading:
    _refuse_if_long(program)
    bare = _AWK_LITERAL.sub('""', program)
    if _AWK_RUNS.search(bare):
        shell = tuple(found[1] or found[2] or "" for found in _AWK_SHELL.finditer(program))
        return Reading(CommandClass.UNKNOWN, "runs commands", shell)
    redirects = any(">" in _AWK_GROUP.sub("", printed) for printed in _AWK_PRINT.findall(bare))
    return _WRITES if redirects else _PRINTS


def _refuse_if_long(code: str) -> None:
    """Unclosed literals make the patterns here quadratic."""
    if len(code) > _LONGEST:
        raise TooComplex
