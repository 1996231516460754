"""Tools that run a command and wait."""

from typing import Literal

from pydantic import Field, PrivateAttr, field_validator

from tmux_mcp.backends.own_panes import MAIN, SESSION, OwnPane
from tmux_mcp.errors import Ability, BadInput
from tmux_mcp.model import Pane, Report, Risk, Target
from tmux_mcp.patterns import Pattern
from tmux_mcp.terminal import targets
from tmux_mcp.terminal.fleet import surveying
from tmux_mcp.terminal.input.stop import stop
from tmux_mcp.terminal.job_lookup import find_job
from tmux_mcp.terminal.run.command import run_command
from tmux_mcp.terminal.terminal import Terminal
from tmux_mcp.terminal.wait.loop import wait_on_job, wait_on_pane
from tmux_mcp.terminal.wait.rules import Goal
from tmux_mcp.terminal.windows import lifecycle, own
from tmux_mcp.tools.arguments import Awaiting, BadValue, Name, PaneIds, Seconds, Sized, SomeText, Targeted
from tmux_mcp.tools.own_commands import run_in_own_pane
from tmux_mcp.tools.tool import READS_SCREENS, tool

DEFAULT_SESSION = SESSION


class RunCommand(Awaiting):
    """The arguments of `tmux_run_command`."""

    typed_arguments = ("command",)
    command: SomeText = Field(description="A command or script, in the language of the pane's shell.")
    name: Name | None = Field(None, description="Run in your own pane of this name, such as dev; made on first use.")
    restart: bool = Field(False, description="First stop what runs there.")
    at_prompt: bool = Field(False, description="After a refusal: you have looked, and a shell is at its prompt.")

    _place: OwnPane | own.NewPane | None = PrivateAttr(None)
    _shell_folder: str | None = PrivateAttr(None)
    _prepared: bool = PrivateAttr(False)

    @field_validator("command")
    @classmethod
    def _not_blank(cls, command: str) -> str:
        if command.isspace():
            raise BadValue("is blank; give a command", "to press Enter, use ", Ability.PRESS_KEYS)
        return command

    async def prepare(self, term: Terminal) -> None:
        self._prepared = True
        named_elsewhere = self.pane_id or self.session_name not in (None, SESSION)
        if self.name and named_elsewhere:
            raise BadInput("name chooses one of your own panes. Give it, or pane_id or session_name, and not both.")
        if (panes := own.own_panes(term)) is None or not term.shows_session(SESSION):
            return
        place: OwnPane | own.NewPane | Pane | None = None
        if not named_elsewhere:
            by_session = self.session_name is not None
            place = await own.for_command(term, panes, self.name or MAIN, by_session=by_session, restart=self.restart)
        elif self.pane_id and not self.session_name:
            place = await own.by_id(term, panes, self.pane_id)
        if isinstance(place, Pane):
            self._meant = place.id
            return
        self._place = place
        if isinstance(place, OwnPane):
            self._meant = place.pane.id
            self._shell_folder = await panes.shell_folder(place.pane) if self.restart else None

    @property
    def makes_its_pane(self) -> bool:
        return isinstance(self._place, own.NewPane)

    @property
    def folders(self) -> tuple[str, ...]:
        if isinstance(self._place, own.NewPane):
            return (self._place.folder,)
        return (self._shell_folder,) if self._shell_folder else super().folders

    @property
    def scripts(self) -> tuple[str, ...]:
        return (self.command,)

    @property
    def may_create_session(self) -> bool:
        return not (self.pane_id or self.session_name or self._meant)

    @property
    def target(self) -> Target:
        return Target(session_name=DEFAULT_SESSION) if self.may_create_session else super().target


@tool(Risk.EXECUTE, "Runs any command, with the person's rights and open logins.")
async def tmux_run_command(term: Terminal, args: RunCommand) -> Report:
    """Run a command in a pane's live shell, also behind ssh, and get its output and exit code. cd and
    export last. Returns early if the command asks for input or opens a pager; refuses a busy pane.
    With no target, uses your own pane, in the project's folder.
    """

    async def run(target: Target) -> Report:
        sized = args.sized(term)
        return await run_command(sized, target, args.command, args.timeout, args.pattern, at_prompt=args.at_prompt)

    if not args._prepared:
        await args.prepare(term)
    if args._place and (panes := own.own_panes(term)):
        waits = args.wait_for is not None
        return await run_in_own_pane(term, panes, args._place, run, restart=args.restart, waits_for_text=waits)
    if args.may_create_session:
        await lifecycle.ensure_session(term, DEFAULT_SESSION)
    stopped = await stop(term, await targets.find_pane(term, args.target), None) if args.restart else {}
    report = await run(args.target)
    return Report(report.facts | stopped, report.text)


class Wait(Sized, Targeted):
    """The arguments of `tmux_wait`."""

    defaults_to_own_pane = True
    job: int | None = Field(None, description="The job= number from tmux_run_command, instead of a pane.")
    pane_ids: PaneIds | None = Field(None, description="Several panes, instead of one.")
    mode: Literal["all", "any"] = Field("all", description="With pane_ids: wait for all, or for the first.")
    pattern: SomeText | None = Field(None, description="Text to wait for.")
    regex: bool = Field(False, description="The pattern is an RE2 regex.")
    only_new: bool = Field(False, description="Skip output that a reply has covered, as when a watcher restarts.")
    idle: Seconds | None = Field(None, gt=0, description="Return after this many quiet seconds.")
    timeout: Seconds = Field(30, description="Seconds to wait, at most 50.")

    async def prepare(self, term: Terminal) -> None:
        if self.job is None and not self.pane_ids:
            await super().prepare(term)

    @property
    def other_targets(self) -> tuple[Target, ...]:
        return tuple(map(Target, self.pane_ids or ()))


@tool(Risk.READ, "Shows what a pane prints, and types no text.", READS_SCREENS)
async def tmux_wait(term: Terminal, args: Wait) -> Report:
    """Wait until a job ends, text appears, the pane goes quiet or a program asks for input. Sees all
    output since you last typed there, but not the echo. Use it instead of sleeping or polling, and to go
    on after status=running or guess=yes.
    """
    pattern = Pattern(args.pattern, args.regex) if args.pattern else None
    term, goal = args.sized(term), Goal(term.until(args.timeout), pattern, args.idle, only_new=args.only_new)
    if args.pane_ids:
        if args.job is not None or args.target.is_given:
            raise BadInput("pane_ids stands instead of pane_id, session_name and job. Give only one of them.")
        return await surveying.wait_on_panes(term, args.pane_ids, goal, for_all=args.mode == "all")
    if args.job is None:
        return await wait_on_pane(term, args.target, goal)
    job = await find_job(term, args.job)
    if args.pane_id not in (None, job.pane_id):
        raise BadInput(f"Job {job.id} ran in pane {job.pane_id}, not {args.pane_id}. Give only one of the two.")
    return await wait_on_job(term, job, goal)


TOOLS = (tmux_run_command, tmux_wait)
