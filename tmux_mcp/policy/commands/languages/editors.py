"""Judges keys typed into an editor or a pager."""

import re

from tmux_mcp.policy.commands.languages.reading import Reading
from tmux_mcp.policy.commands.model import CommandClass

_ESCAPE = re.compile(
    r"(?:^[ %]*!|^\|[\w.$^%]|:[ %\d,.$'<>+-]{0,40}(?:sil(?:ent)?!? *)?(?:(?:r|read) *|(?:w|write) +)?!"
    r"|:(?:(?:vert\w*|tab|bo\w*) +)?ter(?:m|minal)? +(?:\+\+\w+ +)*)(.+)"
    r"""|\bsystem(?:list)?\(["']([^"'\n]+)""",
    re.MULTILINE,
)


def read_editor_input(text: str) -> Reading:
    shell = tuple(found[1] or found[2] for found in _ESCAPE.finditer(text.replace("\x1b", "\n")))
    return Reading(CommandClass.WRITE, "takes keys that may change a file", shell)
