"""Describes nushell, whose script is `run.nu`."""

import re

from tmux_mcp.terminal.shell.base import Plan
from tmux_mcp.terminal.shell.dialects import Dialect
from tmux_mcp.terminal.shell.endings import Ending
from tmux_mcp.terminal.shell.foreign import ForeignShell, ending_by_words, marks_as_text
from tmux_mcp.terminal.shell.template import Template

# A string with `$` before it holds code, and so is kept.
_TEXT = re.compile(
    r"""(?P<code>\$"(?:\\.|[^"\\])*"|\$'[^']*')|r(\#+)'.*?'\2|"(?:\\.|[^"\\])*"|'[^']*'|`[^`]*`|(?<!\S)\#[^\n]*""",
    re.DOTALL,
)
_ENTER = "{commandline edit --accept $l}"
_CURSOR_UP = re.compile(r"(?:\x1b\[\d+A)?")


def quote(text: str) -> str:
    return '"' + re.sub(r'["\\\x00-\x1f]', lambda found: f"\\u{{{ord(found[0]):x}}}", text) + '"'


def _ending_of(command: str) -> Ending:
    code = _TEXT.sub(lambda found: found["code"] or ("" if found[0][0] == "#" else "_"), command)
    return ending_by_words(code, leaves="exit", replaces=r"exec[ \t]", by_accident=r"exit(?![\w:.-])")


def _own_words(plan: Plan) -> dict[str, str]:
    to_prompt = _CURSOR_UP.match(plan.display)
    values = {"LINE": plan.command.strip(), "UP_TO_PROMPT": to_prompt[0] if to_prompt else ""}
    return {name: quote(value) for name, value in (values | marks_as_text(plan.markers)).items()}


NUSHELL = ForeignShell(
    dialect=Dialect.NUSHELL,
    quote=quote,
    ending_of=_ending_of,
    fetch_line=" $env._tmux_mcp = $env.LAST_EXIT_CODE; for l in (source @FILE@) " + _ENTER,
    # There is no `eval`, but a hook may be a string of code.
    hello_line=" $env.config.hooks.pre_prompt ++= [(^sh -c '@READER@' $\"($env.LAST_EXIT_CODE),nu\")];"
    "for l in ($env.config.hooks.pre_prompt|last|lines|last|from nuon) " + _ENTER,
    hello_suffix=",nu",
    complaints=("Error: nu::", "`eval` is neither a Nushell built-in"),
    set_status="$env._tmux_mcp = @STATUS@",
    template=Template.load("run.nu"),
    own_words=_own_words,
)
