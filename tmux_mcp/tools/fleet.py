"""Tools for many panes at once."""

from collections.abc import Mapping
from typing import Self

from pydantic import Field, PrivateAttr, model_validator

from tmux_mcp.errors import Ability, BadInput, Step
from tmux_mcp.model import Pane, Risk, Status, Submission, Target, progress_bar
from tmux_mcp.programs.agents import AGENTS, command_of
from tmux_mcp.terminal import targets
from tmux_mcp.terminal.fleet import broadcasting, launching, surveying
from tmux_mcp.terminal.input import send
from tmux_mcp.terminal.terminal import Terminal
from tmux_mcp.terminal.windows import own
from tmux_mcp.tools.arguments import Args, Items, Name, PaneIds, Seconds, SomeText, Targeted, Text
from tmux_mcp.tools.reasons import TYPES_IN_MANY
from tmux_mcp.tools.tool import READS_SCREENS, as_json, tool


class PaneToLaunch(Args):
    """One pane to open, with its program and prompt."""

    command: SomeText | None = Field(None, description="A shell command.")
    agent: Name | None = Field(None, description="Or else claude, codex, gemini, opencode, goose, or the person's own.")
    prompt: SomeText | None = Field(None, description="Typed and submitted once the program is ready.")
    title: Name | None = Field(None, description="The pane's title.")
    start_directory: SomeText | None = Field(None, description="Folder to start in.")

    @model_validator(mode="after")
    def _one_program(self) -> Self:
        if (self.command is None) == (self.agent is None):
            raise ValueError("give command or agent, and not both")
        return self


class Launch(Args):
    """The arguments of `tmux_launch`."""

    session_name: Name = Field(description="For the new session.")
    panes: Items[PaneToLaunch] = Field(min_length=1, max_length=50, description="Up to 50, tiled in this order.")
    timeout: Seconds = Field(30, description="Seconds to wait for programs to be ready for their prompts.")

    _launches: list[launching.Launch] = PrivateAttr(default_factory=list)

    async def prepare(self, term: Terminal) -> None:
        known = {*AGENTS, *term.agents}
        for pane in self.panes:
            if pane.agent and pane.agent not in known:
                raise BadInput(
                    f"Unknown agent {pane.agent!r}. Use one of {', '.join(sorted(known))}, or give a command."
                )
            command = pane.command or command_of(pane.agent or "", term.agents)
            self._launches.append(
                launching.Launch(command, pane.prompt, pane.title or pane.agent, pane.start_directory)
            )

    @property
    def may_create_session(self) -> bool:
        return True

    @property
    def folders(self) -> tuple[str, ...]:
        return tuple(pane.start_directory or "." for pane in self.panes)

    @property
    def submissions(self) -> tuple[Submission, ...]:
        return tuple(submission for each in self._launches for submission in each.submissions)


@tool(Risk.EXECUTE, "Starts up to 50 programs or coding agents, and tells them what to do.")
async def tmux_launch(term: Terminal, args: Launch) -> str:
    """Start commands or coding agents in the tiled panes of a new session, and give each its prompt when it is
    ready. Then use tmux_wait with pane_ids, and tmux_read_panes.
    """
    return as_json(await launching.launch(term, args.session_name, args._launches, args.timeout))


class Many(Args):
    """Arguments that name several panes, by their ids or by their session."""

    session_name: Name | None = Field(None, description="All panes of this session.")
    pane_ids: PaneIds | None = Field(None, description="Or else these panes.")

    _ids: list[str] = PrivateAttr(default_factory=list)
    _panes: dict[str, Pane] = PrivateAttr(default_factory=dict)

    async def prepare(self, term: Terminal) -> None:
        if (self.session_name is None) == (self.pane_ids is None):
            raise BadInput(
                "Give session_name or pane_ids, and not both.",
                next_steps=[Step("see ", Ability.LIST_PANES, otherwise="")],
            )
        if self.session_name is None:
            self._panes = {pane.id: pane for pane in await targets.visible_panes(term)}
        elif term.shows_session(self.session_name):  # or else the policy will refuse
            share, left = await own.share_of_session(term, self.session_name)
            if not share and self.typed_arguments:
                raise own.only_others(left)
            self._panes = {pane.id: pane for pane in share or left}
        self._ids = self.pane_ids or list(self._panes)

    @property
    def other_targets(self) -> tuple[Target, ...]:
        return tuple(map(Target, self._ids))


class Broadcast(Many):
    """The arguments of `tmux_broadcast`."""

    typed_arguments = ("text", "texts")
    text: Text | None = Field(None, description="Typed exactly into every pane.")
    texts: Items[Text] | None = Field(None, description="Or else one text for each pane, in order.")
    enter: bool = Field(False, description="Press Enter after the text.")

    async def prepare(self, term: Terminal) -> None:
        await super().prepare(term)
        if (self.text is None) == (self.texts is None):
            raise BadInput("Give text or texts, and not both.")
        if self._ids and self.texts is not None and len(self.texts) != len(self._ids):
            raise BadInput(f"There are {len(self.texts)} texts for {len(self._ids)} panes. Give one for each.")

    @property
    def submissions(self) -> tuple[Submission, ...]:
        return ()

    @property
    def strokes_by_pane(self) -> Mapping[str, send.Strokes]:
        texts = self.texts or [self.text or ""] * len(self._ids)
        return {pane_id: send.text_strokes(text, self.enter) for pane_id, text in zip(self._ids, texts, strict=False)}


@tool(Risk.EXECUTE, TYPES_IN_MANY)
async def tmux_broadcast(term: Terminal, args: Broadcast) -> str:
    """Type into many panes at once, and get a result for each."""
    failures = await broadcasting.broadcast(term, args._panes, args.strokes_by_pane)
    return as_json(
        [
            {
                "pane_id": pane_id,
                **({"status": Status.ERROR, "error": term.explain(error)} if error else {"status": Status.SENT}),
            }
            for pane_id, error in failures.items()
        ]
    )


class ReadPanes(Many):
    """The arguments of `tmux_read_panes`."""

    lines: int = Field(20, ge=0, le=2000, description="How many of each pane's last lines.")

    async def prepare(self, term: Terminal) -> None:
        if self.pane_ids and not self.session_name:
            self._ids = self.pane_ids  # one batch is enough
        else:
            await super().prepare(term)


@tool(Risk.READ, "Shows many screens, secrets included.", READS_SCREENS)
async def tmux_read_panes(term: Terminal, args: ReadPanes) -> str:
    """Get the status and last lines of many panes in one call."""
    return as_json(await surveying.read_panes(term, args._ids, args.lines))


class Notify(Args):
    """The arguments of `tmux_notify`."""

    message: Name = Field(description="One short line.")
    seconds: Seconds = Field(10, gt=0, le=600, description="How long it stays, unless a key is pressed.")


@tool(Risk.WRITE, "Shows the agent's words to the person, as if from tmux.")
async def tmux_notify(term: Terminal, args: Notify) -> str:
    """Show a message in the status line of every attached tmux client."""
    clients = await term.backend.layout.notify(args.message, args.seconds)
    return f"Shown on {clients} attached client(s)." if clients else "Not shown: nobody is attached to tmux."


class SetStatus(Targeted):
    """The arguments of `tmux_set_status`."""

    status: Name | None = Field(None, description="A few words. Leave out, with progress, to clear.")
    progress: float | None = Field(None, ge=0, le=1, description="From 0 to 1.")


@tool(Risk.WRITE, "Turns on the window's pane borders, to show the agent's words.")
async def tmux_set_status(term: Terminal, args: SetStatus) -> str:
    """Show a status and a progress bar in a pane's border, until it is cleared."""
    parts = [args.status] if args.status else []
    if args.progress is not None:
        parts.append(progress_bar(args.progress))
    pane = await targets.find_pane(term, args.target)
    await term.backend.layout.set_status(pane, " ".join(parts))
    return f"Pane {pane.id} shows: {' '.join(parts)}" if parts else f"Cleared the status of pane {pane.id}."


TOOLS = (tmux_launch, tmux_broadcast, tmux_read_panes, tmux_notify, tmux_set_status)
