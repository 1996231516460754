"""What describes a shell, and what its script is made from.

A script runs one command between two markers. It is evaluated at the shell's top level, so that `cd`, `export` and
`declare` last, and it removes its own helpers before the next prompt. It starts with `_tmux_mcp` set to the
previous command's status.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from tmux_mcp.terminal.shell.dialects import Dialect
from tmux_mcp.terminal.shell.endings import Ending, clears_errexit
from tmux_mcp.terminal.shell.markers import Kind, Markers
from tmux_mcp.terminal.shell.template import Case, Template


@dataclass(frozen=True)
class Plan:
    """One command, and all that its script needs to know about it."""

    command: str
    ending: Ending
    markers: Markers
    display: str  # replaces the echo of the typed line with the plain command
    receipt: str = "/dev/null"  # also gets the exit code, in case the end marker is missed


@dataclass(frozen=True, kw_only=True)
class Shell:
    """How to run a command in one kind of shell: its quoting, the line that fetches its script, and the script."""

    dialect: Dialect
    quote: Callable[[str], str]  # makes any text one literal word
    ending_of: Callable[[str], Ending]  # whether a command would end this shell
    fetch_line: str  # sets `_tmux_mcp` and evaluates @FILE@
    hello_suffix: str  # what follows the status in its answer to `delivery.remote_line`
    set_status: str  # sets `_tmux_mcp` to @STATUS@
    template: Template
    inner_templates: Mapping[str, Template] = field(default_factory=dict)  # each fills the placeholder of its name

    def local_line(self, script: Path) -> str:
        """Return the line to type so that the shell runs that file.

        It is a block, which is a syntax error if the person types in front of it at the last moment.
        """
        return self.fetch_line.replace("@FILE@", self.quote(str(script)))

    def preamble(self, status: str) -> str:
        """Return the first line of a script that no `local_line` fetches. `status` is digits."""
        return self.set_status.replace("@STATUS@", status) + "\n"

    def script(self, plan: Plan) -> str:
        """Return the code that runs the plan's command between its markers."""
        cases = _cases(plan)
        words = self.words(plan)
        words |= {name: self.quote(inner.fill(words, cases)) for name, inner in self.inner_templates.items()}
        return self.template.fill(words, cases)

    def words(self, plan: Plan) -> dict[str, str]:
        """Return the code that stands for each placeholder."""
        return {name: self.quote(value) for name, value in _values(plan).items()}


def _values(plan: Plan) -> dict[str, str]:
    """What each placeholder in a script file stands for."""
    return {
        "COMMAND": " " + plan.command,  # the space keeps a leading dash from being an option
        "DISPLAY": plan.display,
        "RECEIPT": plan.receipt,
        "RECEIPT_FOLDER": plan.receipt.rpartition("/")[0] or ".",  # which may be gone by the end
        "NONCE": plan.markers.nonce,
        "START_FORMAT": "%s" + plan.markers.format(Kind.START),  # takes the display, then the previous status
        "END_FORMAT": plan.markers.format(Kind.END),  # takes the exit code
        "FOLDER_FORMAT": plan.markers.format(Kind.FOLDER),  # takes the folder
    }


def _cases(plan: Plan) -> frozenset[Case]:
    holds = {
        Case.SUBSHELL: plan.ending is Ending.BY_ACCIDENT,
        Case.LEAVES: plan.ending is Ending.LEAVES,
        Case.VISIBLE: plan.markers.visible,
        Case.CLEARS_ERREXIT: clears_errexit(plan.command),
    }
    return frozenset(case for case in holds if holds[case])
