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
from tmux_mcp.terminal.shell.hooks import Hooks
from tmux_mcp.terminal.shell.markers import Kind, Markers
from tmux_mcp.terminal.shell.template import Case, Template

_LONGEST_HISTORY_ENTRY = 65_536


@dataclass(frozen=True)
class Plan:
    """One command, and all that its script needs to know about it."""

    command: str
    ending: Ending
    markers: Markers
    display: str  # replaces the echo of the typed line with the plain command
    receipt: str = "/dev/null"  # also gets the exit code, in case the end marker is missed
    remembered: bool = False  # the command goes into the shell's history, in place of the typed line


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
    hooks: Hooks | None = None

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
        return self.template.fill(self._all_words(plan), _cases(plan))

    def first_script(self, plan: Plan) -> str:
        """Return the code that gives the shell its hooks, or runs the plan if it turns out unable to have them."""
        assert self.hooks
        words, cases = self._all_words(plan), _cases(plan)
        codes = {"HOOKS": self.hooks_code(), "SCRIPT": self.template.fill(words, cases)}
        return self.hooks.install.fill(words | {name: self.quote(code) for name, code in codes.items()}, cases)

    def hooks_code(self) -> str:
        """Return the code that gives an interactive shell its hooks. It may be run any number of times."""
        assert self.hooks
        return self.hooks.code.fill({}, frozenset())

    def _all_words(self, plan: Plan) -> dict[str, str]:
        words, cases = self.words(plan), _cases(plan)
        for name, inner in self.inner_templates.items():
            words[name] = self.quote(inner.fill(words, cases))
        return words

    def words(self, plan: Plan) -> dict[str, str]:
        """Return the code that stands for each placeholder."""
        return {name: self.quote(value) for name, value in _values(plan).items()}


def _values(plan: Plan) -> dict[str, str]:
    """What each placeholder in a script file stands for."""
    return {
        "COMMAND": " " + plan.command,  # the space keeps a leading dash from being an option
        "ENTRY": plan.command.rstrip("\n") if _is_remembered(plan) else "",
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
        Case.REMEMBERED: _is_remembered(plan),
    }
    return frozenset(case for case in holds if holds[case])


def _is_remembered(plan: Plan) -> bool:
    return plan.remembered and len(plan.command) <= _LONGEST_HISTORY_ENTRY
