"""Follows a coding agent through a wait, and builds the reply from its answer."""

from tmux_mcp.model import Facts, Report, Status
from tmux_mcp.programs.face import AgentState
from tmux_mcp.terminal import timing
from tmux_mcp.terminal.output.clipping import Room, clip
from tmux_mcp.terminal.pane.watch import Watch
from tmux_mcp.terminal.screen import agents, pages
from tmux_mcp.terminal.screen.state import Activity, Observation
from tmux_mcp.terminal.terminal import Terminal
from tmux_mcp.terminal.wait.agent_answer import read_answer
from tmux_mcp.terminal.wait.rules import AgentProgress, Goal


class AwaitedAgent:
    """The coding agent in a wait's pane, if there is one."""

    def __init__(self, term: Terminal, watch: Watch, goal: Goal) -> None:
        self._term, self._watch, self._goal = term, watch, goal
        self._told = watch.told(term.client)
        self._seen: Observation | None = None
        self._states: set[AgentState | None] = set()
        self._drawn: object = None
        self._changed_at = self._since = 0.0

    def saw(self, seen: Observation, at: float) -> None:
        view, self._seen = seen.agent, seen
        state = view.state if view else None
        rows = view.box.above if view and view.box and state is AgentState.READY else None
        if (state, rows) != self._drawn:
            self._drawn, self._changed_at, self._since = (state, rows), at, at
        elif seen.is_catching_up and at - self._changed_at < timing.AGENT_TAKES_UP:
            self._since = at
        if view and view.profile.face:
            self._states.add(state)
        # Behind ssh, an agent is lost from sight in the middle of a frame.
        elif (
            not seen.state.relayed
            or seen.state.activity is Activity.PROMPT
            or at - self._changed_at > timing.AGENT_REDRAWS
        ):
            self._told.prompts.clear()
            self._states.clear()

    @property
    def progress(self) -> AgentProgress | None:
        view = self._seen.agent if self._seen else None
        if not (self._states or self._told.prompts):
            return None
        is_news = bool(self._told.prompts) or len(self._states - {None}) > 1
        return AgentProgress(view.state if view else None, self._since, is_news)

    @property
    def has_prompt(self) -> bool:
        """If so, the stream is no place to look for a pattern: it has that prompt, redrawn in many ways."""
        return bool(self._told.prompts)

    @property
    def matched_line(self) -> str | None:
        view = self._seen.agent if self._seen else None
        if not (view and view.box and view.profile.face):
            return None
        rows = pages.unpinned(view.profile.face, agents.conversation(view.profile.face, view.box.above))
        answer = agents.after_prompt(view.profile.face, rows)
        prompts = "".join("".join(self._told.prompts).split())
        lines = [row for row in rows if "".join(row.split()).lstrip("┃") not in prompts] if answer is None else []
        return self._line_in("\n".join(lines) if answer is None else answer)

    async def reply(self, status: Status, facts: Facts) -> Report | None:
        """None unless the pane shows an agent in a known state."""
        seen, term, told = self._seen, self._term, self._told
        if not (seen and seen.agent and seen.agent.state):
            return None
        is_ready = seen.agent.state is AgentState.READY
        answer = await read_answer(term, self._watch, seen, len(told.prompts)) if is_ready else None
        text = answer.text if answer else "\n".join(agents.plain(seen.view.rows)).strip("\n")
        line = self._line_in(text) if answer and (self.has_prompt or len(self._states) > 1) else None
        if answer and self._goal.only_new and not self.has_prompt and told.answer == text:
            text = ""
        if answer:
            told.answer = answer.text
            told.prompts.clear()
        text = term.mask(text)
        shown = clip(text, Room(term.max_chars))
        heading = f"[matched] {term.mask(line)}\n" if line and term.mask(line) not in shown.text else ""
        facts |= {
            "status": Status.MATCHED if line else status,
            **seen.agent.facts,
            "lost": answer.lost if answer else None,
        }
        facts |= {"note": f"whole_with_max_chars_{len(text)}"} if shown.facts else {}
        return Report(facts | shown.facts, heading + shown.text)

    def _line_in(self, text: str) -> str | None:
        pattern = self._goal.pattern
        if pattern is None or not pattern.found_in(text):
            return None
        return text.split("\n")[text.count("\n", 0, pattern.start_in(text))]
