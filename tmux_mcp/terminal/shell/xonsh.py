"""Describes xonsh, whose script is `run.xsh`."""

import re

from tmux_mcp.terminal.shell.base import Plan
from tmux_mcp.terminal.shell.dialects import Dialect
from tmux_mcp.terminal.shell.endings import Ending
from tmux_mcp.terminal.shell.foreign import ForeignShell, ending_by_words, marks_as_text
from tmux_mcp.terminal.shell.template import Template

_TEXT = re.compile(r"""('''|\"\"\"|['"])(?:\\.|[^\\])*?\1""", re.DOTALL)


def _ending_of(command: str) -> Ending:
    """The script catches any other `exit`, so nothing needs a subshell."""
    return ending_by_words(_TEXT.sub("_", command), leaves=r"(?:exit|quit)(?:\(\))?", replaces=r"x?exec[ \t]+[^\s(]")


def _own_words(plan: Plan) -> dict[str, str]:
    return {name: ascii(value) for name, value in ({"LINE": plan.command} | marks_as_text(plan.markers)).items()}


XONSH = ForeignShell(
    dialect=Dialect.XONSH,
    quote=ascii,
    ending_of=_ending_of,
    fetch_line=" exec(__import__('io').open(@FILE@).read(),{})",
    hello_line=" exec(__import__('subprocess').check_output(['sh','-c',r'@READER@','0,xonsh']),{})",
    hello_suffix=",xonsh",
    complaints=("xonsh: subprocess mode: command not found",),
    set_status="",  # the script asks the shell
    template=Template.load("run.xsh", indented=True),
    own_words=_own_words,
)
