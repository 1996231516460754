"""The protocol for a terminal in which each client has panes of its own."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum, auto
from typing import Protocol

from tmux_mcp.model import Pane
from tmux_mcp.programs.profile import Dialect

SESSION = "agent"
MAIN = ""  # the name of the pane that a client uses when it names none
WIDTH, HEIGHT = 200, 50
LEAST_WIDTH, LEAST_HEIGHT = 80, 24
STARTING_JOB = 0  # stands for a job that has no number yet


class Holder(Enum):
    """Whose own pane one is, as a client sees it."""

    THIS_CLIENT = auto()
    OTHER_CLIENT = auto()
    GONE_CLIENT = auto()


@dataclass
class OwnPane:
    """A client's own pane, as it was last seen."""

    pane: Pane
    name: str | None  # None for one that is reached only by its id
    kept_for: int | None = None  # the job that keeps it for as long as it runs
    variables: str = ""  # a fingerprint of those that it was given


class OwnPanes(Protocol):
    """Finds, makes and looks after the panes that clients have to themselves."""

    launchers: Mapping[Dialect, str]  # `sh` code that may change "$@", the command that is about to start such a shell

    def known(self, client: str) -> Mapping[str, OwnPane]:
        """By name, from memory. They may have closed since."""

    def forget(self, client: str) -> None:
        """Drops what is remembered, and leaves the panes."""

    async def find(self, client: str, name: str) -> OwnPane | None:
        """Asks the terminal. A client with no panes takes over those of one that has gone from the same folder."""

    async def holders(self, client: str) -> Mapping[str, Holder]:
        """By pane id, for every own pane of any client. It takes over as `find` does."""

    async def project_folder(self) -> str:
        """Where a client's panes start."""

    async def shell_folder(self, pane: Pane) -> str:
        """The folder of the pane's shell, which a program that it runs may have left."""

    async def make(self, client: str, name: str | None, folder: str, title: str | None = None) -> OwnPane:
        """An earlier pane of that name stays open, and loses the name."""

    async def renew(self, pane: Pane, folder: str | None) -> None:
        """Replaces all that runs there with a new shell."""

    async def fit(self, own: OwnPane) -> None:
        """Gives it the size that it should have now."""

    async def keep(self, own: OwnPane, job: int | None) -> None:
        """Sets `kept_for`, also for later servers."""

    async def signal(self, group: int, name: str) -> None:
        """Signals a process group on the terminal's machine."""

    def changed_variables(self, own: OwnPane) -> Mapping[str, str | None]:
        """Where this server's variables differ from those that the pane was given. None is one that has gone."""

    async def note_variables(self, own: OwnPane) -> None:
        """Records that the pane has this server's variables."""
