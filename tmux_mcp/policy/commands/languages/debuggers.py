"""Judges the commands of gdb, lldb and pdb by the shell commands and the code that they run."""

import re
from dataclasses import replace

from tmux_mcp.policy.commands.languages.reading import Reading
from tmux_mcp.policy.commands.languages.scripts import read_script

_PREFIX = (
    r"(?m)^[ \t]*+(?:(?:thread|frame) apply \S++ (?:-\w++ )*+|with [^\n]{0,80}? -- |eval \"|interpreter-exec \w++ \")?"
)
_SHELL = re.compile(rf"{_PREFIX}(?:(?:she(?:ll?)?|pla\w*+ +sh\w*+)[ \t]++(?:-- )?|!(?![\w.]++ ?[(=]))(.+)")
_MAKE = re.compile(rf"{_PREFIX}(make\b.*)")
_PIPE = re.compile(rf"{_PREFIX}(?:pipe |\|)[ \t]*+(?:-d (\S++) .*?\1|[^|\n]*+\|)(.+)")


def read_debugger_input(text: str) -> Reading:
    """`delete` and `kill` mean breakpoints and the program under test here."""
    escapes = [found.group(found.re.groups) for each in (_SHELL, _MAKE, _PIPE) for found in each.finditer(text)]
    code = read_script(_SHELL.sub("", text), "python")
    unquoted = (each.removesuffix('"') if each.count('"') % 2 else each for each in escapes)
    return replace(code, shell=(*unquoted, *code.shell))
