"""Opens workspaces, with commands or coding agents in them. Agents keep their permission prompts and their configs."""

from abc import abstractmethod
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, PrivateAttr

from tmux_mcp.backends.window_manager import Direction, Surface, WindowManager
from tmux_mcp.compat.alias import alias
from tmux_mcp.compat.cmux import replies
from tmux_mcp.compat.cmux.arguments import Folder, InWindow, project_folder
from tmux_mcp.compat.cmux.refs import ref
from tmux_mcp.compat.cmux.sidebar import Note, Progress
from tmux_mcp.errors import BadInput
from tmux_mcp.model import Risk, Submission
from tmux_mcp.programs.agents import command_of
from tmux_mcp.terminal.fleet import grids
from tmux_mcp.terminal.fleet.grids import Started
from tmux_mcp.terminal.fleet.launching import Launch
from tmux_mcp.terminal.terminal import Terminal
from tmux_mcp.tools.arguments import Args, Items, Name, SomeText, Text, decoded

STARTS_AGENTS = "Starts coding agents, and can tell them what to do."

_RUNS = "Opens shells, and can run any command in them."
_MOST_AGENTS = 12

AgentName = Literal["claude", "gemini", "codex", "opencode", "goose"]
Cli = Annotated[AgentName, Field(description="The coding agent.")]
Title = Annotated[Name | None, Field(description="The new workspace's title.")]
Prompt = Annotated[SomeText | None, Field(description="Typed and submitted once the agent is ready.")]


class Launching(InWindow):
    """Arguments of a call that opens panes; `plan` says what starts in each."""

    _launches: list[Launch] = PrivateAttr(default_factory=list)

    @abstractmethod
    async def plan(self, term: Terminal) -> list[Launch]: ...

    async def prepare(self, term: Terminal) -> None:
        await super().prepare(term)
        self._launches = await self.plan(term)

    @property
    def submissions(self) -> tuple[Submission, ...]:
        return tuple(dict.fromkeys(submission for each in self._launches for submission in each.submissions))

    @property
    def folders(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(each.directory or "." for each in self._launches))

    async def launch(self, term: Terminal, title: str | None, columns: int | None = None) -> Started:
        return await grids.launch_grids(term, self.beside, [grids.Grid(title, self._launches, columns)])


def launched(started: Started, reply: dict[str, Any]) -> str:
    """Adds the surfaces that failed, and those whose prompt is still to be given."""
    failures = [
        {"surface": ref("surface", pane), "error": facts["error"]} for pane, facts in started if "error" in facts
    ]
    prompts = {
        ref("surface", pane): facts["prompt"] for pane, facts in started if facts.get("prompt", "sent") != "sent"
    }
    more = {key: value for key, value in (("failures", failures), ("prompts", prompts)) if value}
    return replies.unless_failed(reply | more, failures)


def _workspace(started: Started, title: str | None) -> dict[str, Any]:
    name = ref("workspace", started[0][0])
    return {
        "workspace": title or name,
        "workspace_ref": name,
        "surfaces": [ref("surface", pane) for pane, _ in started],
    }


class NewWorkspace(Launching):
    """The arguments of `cmux_new_workspace`."""

    cwd: Folder = None
    command: SomeText | None = Field(None, description="Run in its shell.")

    async def plan(self, term: Terminal) -> list[Launch]:
        return [Launch(self.command, directory=await project_folder(term, self.cwd))]


@alias(Risk.EXECUTE, _RUNS)
async def cmux_new_workspace(term: Terminal, args: NewWorkspace) -> str:
    """Open a workspace with one shell in the current window. The focus stays."""
    started = await args.launch(term, None)
    pane = started[0][0]
    refs = {"workspace_ref": ref("workspace", pane), "surface": ref("surface", pane)}
    return launched(started, refs | {"raw": replies.ok(pane, "workspace")})


class Grid(NewWorkspace):
    """The arguments of `cmux_launch_grid`."""

    rows: int = Field(ge=1, le=10, description="Up to 10.")
    cols: int = Field(ge=1, le=10, description="Up to 10.")
    workspace_name: Title = None

    async def plan(self, term: Terminal) -> list[Launch]:
        return await super().plan(term) * (self.rows * self.cols)


@alias(Risk.EXECUTE, _RUNS)
async def cmux_launch_grid(term: Terminal, args: Grid) -> str:
    """Open a workspace with a grid of shells, and run the same command in each."""
    started = await args.launch(term, args.workspace_name, args.cols)
    grid = {"grid": f"{args.rows}x{args.cols}", "total": len(started)}
    return launched(started, grid | _workspace(started, args.workspace_name))


class Agents(Launching):
    """The arguments of `cmux_launch_agents`."""

    cli: Cli
    count: int = Field(ge=1, le=_MOST_AGENTS, description=f"Up to {_MOST_AGENTS}.")
    cwd: Folder = None
    workspace_name: Title = None
    prompt: Prompt = None
    assignments: Items[Text] = Field(default_factory=list, description="A prompt for each, in place of `prompt`.")
    tab_names: Items[Name] = Field(default_factory=list, description="A title for each.")
    status: Annotated[dict[Name, Note], BeforeValidator(decoded)] = Field(
        default_factory=dict, description="Statuses for the workspace, by name."
    )
    progress: Progress | None = Field(None, description="For the workspace, from 0 to 1.")
    progress_label: Note | None = Field(None, description="Shown with the bar.")
    delay_ms: int = Field(500, ge=0, description="Not needed: each prompt waits until its agent is ready.")

    async def plan(self, term: Terminal) -> list[Launch]:
        if max(len(self.assignments), len(self.tab_names)) > self.count:
            raise BadInput(f"There are more assignments or tab_names than the {self.count} agents. Raise count.")
        if (self.status or self.progress is not None) and not term.windows.can(WindowManager.sidebar):
            raise BadInput(f"{term.windows.name} cannot show status or progress. Leave them out.")
        command, folder = command_of(self.cli, term.agents), await project_folder(term, self.cwd)
        prompts, titles = dict(enumerate(self.assignments)), dict(enumerate(self.tab_names))
        return [Launch(command, prompts.get(at) or self.prompt, titles.get(at), folder) for at in range(self.count)]


@alias(Risk.EXECUTE, STARTS_AGENTS)
async def cmux_launch_agents(term: Terminal, args: Agents) -> str:
    """Open a workspace with a grid of coding agents, and give each its prompt when it is ready. A question about
    trust or permission is left for the person.
    """
    started = await args.launch(term, args.workspace_name)
    for key, value in args.status.items():
        await term.windows.sidebar(started[0][0]).set_status(key, value, None, None)
    if args.progress is not None:
        await term.windows.sidebar(started[0][0]).set_progress(args.progress, args.progress_label)
    grid = grids.Grid(None, args._launches)
    facts = {"cli": args.cli, "grid": f"{grid.rows}x{grid.columns}", "command": args._launches[0].command}
    running = sum("error" not in each for _, each in started)
    return launched(started, _workspace(started, args.workspace_name) | facts | {"launched": running})


class Agent(Args):
    """One coding agent to launch, with its label."""

    cli: Cli
    label: Name | None = Field(None, description="Its surface's title.")


class Mixed(Launching):
    """The arguments of `cmux_launch_mixed`."""

    agents: Items[Agent] = Field(min_length=1, max_length=_MOST_AGENTS, description=f"Up to {_MOST_AGENTS}.")
    cwd: Folder = None
    workspace_name: Title = None

    async def plan(self, term: Terminal) -> list[Launch]:
        folder = await project_folder(term, self.cwd)
        return [Launch(command_of(each.cli, term.agents), None, each.label, folder) for each in self.agents]


@alias(Risk.EXECUTE, STARTS_AGENTS)
async def cmux_launch_mixed(term: Terminal, args: Mixed) -> str:
    """Open a workspace with a grid of different coding agents."""
    started = await args.launch(term, args.workspace_name)
    rows = [
        {"surface": ref("surface", pane), "cli": agent.cli, "label": agent.label or agent.cli}
        for (pane, _), agent in zip(started, args.agents, strict=True)
    ]
    return launched(started, _workspace(started, args.workspace_name) | {"launched": rows})


class OpenCli(Launching):
    """The arguments of `cmux_open_cli`."""

    cli: Cli
    cwd: Folder = None
    workspace: Name | None = Field(None, description="Split this workspace. Default: open a new one.")
    direction: Direction = Field("right", description="The side of that split.")
    workspace_name: Title = None
    prompt: Prompt = None

    async def locate(self, term: Terminal) -> Surface | None:
        return await (self.active_in(term, self.workspace) if self.workspace else super().locate(term))

    async def plan(self, term: Terminal) -> list[Launch]:
        return [Launch(command_of(self.cli, term.agents), self.prompt, None, await project_folder(term, self.cwd))]


@alias(Risk.EXECUTE, STARTS_AGENTS)
async def cmux_open_cli(term: Terminal, args: OpenCli) -> str:
    """Start one coding agent in a new workspace or split, and give it its prompt when it is ready."""
    (launch,) = args._launches
    if args.workspace:
        started = await grids.launch_split(term, args.here.pane, args.direction, launch)
    else:
        started = await args.launch(term, args.workspace_name)
    refs = {"surface": ref("surface", started[0][0]), "workspace_ref": ref("workspace", started[0][0])}
    return launched(started, {"cli": args.cli, **refs, "command": launch.command, "cwd": launch.directory})


TOOLS = (cmux_new_workspace, cmux_launch_grid, cmux_launch_agents, cmux_launch_mixed, cmux_open_cli)
