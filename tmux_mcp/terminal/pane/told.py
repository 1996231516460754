"""What replies have told one client about one pane."""

import re
from collections.abc import Hashable
from dataclasses import dataclass, field
from weakref import WeakKeyDictionary

from tmux_mcp.model import Screen
from tmux_mcp.programs.profile import Profile
from tmux_mcp.terminal.output.marks import Mark
from tmux_mcp.terminal.pane.job import Job
from tmux_mcp.terminal.pane.response import Response
from tmux_mcp.terminal.screen.repls import is_farewell
from tmux_mcp.terminal.screen.state import Activity

_EXIT = re.compile(r"\s*(?:exit|logout)(?: +\d+)?[\s;]*")
_TYPED_EXIT = re.compile(rf"(?:^|[;&\r\n]){_EXIT.pattern}$|\x04")
_HANGS_UP = re.compile(r"(?:^|[\r\n])~\.")  # ssh's escape

Marks = dict[Job | Response, Mark]


@dataclass(frozen=True)
class Remote:
    """A shell behind a relay such as ssh."""

    relay_pid: int
    shell: str | None  # its hooks' id, if it is known to be at its prompt
    is_program: bool = False  # only a REPL has been seen there, as in `ssh host psql`

    def is_left_by(self, response: Response) -> bool:
        """On purpose. Within a longer command or a REPL, `exit` does not end the shell."""
        if response.job:
            return bool(_EXIT.fullmatch(response.job.command))
        typed = response.echo.typed
        if self.is_program:
            return is_farewell(typed.rstrip().rpartition("\n")[2]) or bool(_HANGS_UP.search(typed))
        at_shell = response.activity_before is Activity.PROMPT
        return bool(_HANGS_UP.search(typed) or (at_shell and _TYPED_EXIT.search(typed)))

    def is_gone(self, now: "Remote | None") -> bool:
        if now is None or now.relay_pid != self.relay_pid:
            return True
        return bool(self.shell and now.shell) and self.shell != now.shell


@dataclass
class Told:
    """What one client knows of a pane from its replies."""

    marks: WeakKeyDictionary[Job | Response, Mark] = field(default_factory=WeakKeyDictionary)  # of covered output
    screen: Screen | None = None  # the last that a reply covered
    guess: Hashable | None = None  # the state and the place of the last status that was a guess
    remote: Remote | None = None  # where it takes its input to go
    repl: Profile | None = None  # that it has talked to since it last typed at a shell
    prompts: list[str] = field(default_factory=list)  # given to a coding agent, and not yet answered in a reply
    answer: str | None = None  # that agent's last
    folder: tuple[int, str] | None = None  # with the pane's process

    def typed(self, response: Response) -> None:
        """Its own input starts afresh, and may leave a remote shell on purpose."""
        self.screen = self.guess = None
        if response.dialogue:
            self.repl = response.dialogue.repl.profile
        elif response.job or response.activity_before is Activity.PROMPT:
            self.repl = None
        if self.remote and self.remote.is_left_by(response):
            self.remote = None

    def is_news(self, pane_pid: int, folder: str) -> bool:
        """Whether the client has yet to be told that the pane's shell is in this folder. It then counts as told."""
        before, self.folder = self.folder, (pane_pid, folder)
        return before != self.folder
