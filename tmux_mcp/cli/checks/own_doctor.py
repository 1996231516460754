"""Has a client's entry run `doctor` on itself, so that the checks see its options, variables and version."""

import re
from collections.abc import Mapping, Sequence

import anyio

from tmux_mcp.cli.checks.finding import Finding, note, ok, problem

FOR_AN_ENTRY = "TMUX_MCP_DOCTOR_FOR_ENTRY"  # a variable, which an older version ignores where a flag would stop it

_SECONDS = 120
_ROW = re.compile(r"^(ok|note|problem) +(\S+) +(.*(?:\n .*)*)", re.MULTILINE)
_ALWAYS_SHOWN = ("socket", "ssh", "wezterm", "cmux", "toolsets", "policy", "state")
_SHOWN_IF_WRONG = ("locale", "tmux", "shell", "command")


async def examined(command: Sequence[str], environment: Mapping[str, str], folder: str) -> Finding:
    printed = ""
    with anyio.move_on_after(_SECONDS):
        variables = {**environment, FOR_AN_ENTRY: "1"}
        done = await anyio.run_process([*command, "doctor"], input=b"\n", env=variables, cwd=folder, check=False)
        printed = done.stdout.decode(errors="replace")
    lines, fixes = [], []
    for level, topic, said in _ROW.findall(printed):
        text, _, fix = re.sub(r"\n +", "\n", said).partition("\nFix: ")
        if topic in _ALWAYS_SHOWN or (topic in _SHOWN_IF_WRONG and level == "problem"):
            lines.append(f"{topic}: {text}")
            fixes += [fix] if level == "problem" else []
    if not lines:
        return note("not checked, as its own doctor gave no answer")
    return problem("\n".join(lines), " ".join(fixes)) if fixes else ok("\n".join(lines))
