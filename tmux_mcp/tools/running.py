"""Tools that run a command and wait."""

from typing import Literal

from pydantic import Field, field_validator

from tmux_mcp.errors import Ability, BadInput
from tmux_mcp.model import Report, Risk, Target
from tmux_mcp.patterns import Pattern
from tmux_mcp.terminal.fleet import surveying
from tmux_mcp.terminal.job_lookup import find_job
from tmux_mcp.terminal.run.command import run_command
from tmux_mcp.terminal.terminal import Terminal
from tmux_mcp.terminal.wait.loop import wait_on_job, wait_on_pane
from tmux_mcp.terminal.wait.rules import Goal
from tmux_mcp.terminal.windows import lifecycle
from tmux_mcp.tools.arguments import Awaiting, BadValue, PaneIds, Seconds, SomeText, Targeted
from tmux_mcp.tools.tool import READS_SCREENS, tool

DEFAULT_SESSION = "agent"


class RunCommand(Awaiting):
    """The arguments of `tmux_run_command`."""

    typed_arguments = ("command",)
    command: SomeText = Field(description="A command or script, in the language of the pane's shell.")

    @field_validator("command")
    @classmethod
    def _not_blank(cls, command: str) -> str:
        if command.isspace():
            raise BadValue("is blank; give a command", "to press Enter, use ", Ability.PRESS_KEYS)
        return command

    @property
    def scripts(self) -> tuple[str, ...]:
        return (self.command,)

    @property
    def may_create_session(self) -> bool:
        return not (self.pane_id or self.session_name)

    @property
    def target(self) -> Target:
        return Target(session_name=DEFAULT_SESSION) if self.may_create_session else super().target


@tool(Risk.EXECUTE, "Runs any command, with the person's rights and open logins.")
async def tmux_run_command(term: Terminal, args: RunCommand) -> Report:
    """Run a command in a pane's live shell, also behind ssh, and get its output and exit code. cd and
    export last. Returns early if the command asks for input or opens a pager; refuses a busy pane.
    With no pane or session, uses the session "agent".
    """
    if args.may_create_session:
        await lifecycle.ensure_session(term, DEFAULT_SESSION)
    return await run_command(term, args.target, args.command, args.timeout, args.pattern)


class Wait(Targeted):
    """The arguments of `tmux_wait`."""

    job: int | None = Field(None, description="The job= number from tmux_run_command, instead of a pane.")
    pane_ids: PaneIds | None = Field(None, description="Several panes, instead of one.")
    mode: Literal["all", "any"] = Field("all", description="With pane_ids: wait for all, or for the first.")
    pattern: SomeText | None = Field(None, description="Text to wait for.")
    regex: bool = Field(False, description="The pattern is an RE2 regex.")
    idle: Seconds | None = Field(None, gt=0, description="Return after this many quiet seconds.")
    timeout: Seconds = Field(30, description="Seconds to wait, at most 50.")

    @property
    def other_targets(self) -> tuple[Target, ...]:
        return tuple(map(Target, self.pane_ids or ()))


@tool(Risk.READ, "Shows what a pane prints; types nothing.", READS_SCREENS)
async def tmux_wait(term: Terminal, args: Wait) -> Report:
    """Wait until a job ends, text appears, the pane goes quiet or a program asks for input. Sees all
    output since you last typed there, but not the echo. Use it instead of sleeping or polling.
    """
    pattern = Pattern(args.pattern, args.regex) if args.pattern else None
    goal = Goal(term.until(args.timeout), pattern, args.idle)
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
