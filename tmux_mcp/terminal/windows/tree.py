"""Lists every session, window and pane, and finds the pane that a call means when it names none."""

from dataclasses import dataclass, replace

from tmux_mcp.backends.window_manager import Surface
from tmux_mcp.errors import NotFound, Refused, Step, as_step
from tmux_mcp.model import Pane
from tmux_mcp.terminal import targets
from tmux_mcp.terminal.caller import hosts_caller
from tmux_mcp.terminal.terminal import Terminal


@dataclass(frozen=True)
class PaneTree:
    """Every session, window and pane of a terminal, at one moment."""

    everything: list[Surface]  # also what the policy hides, so that it can refuse a call that names that
    visible: list[Surface]
    current_session: str | None = None

    @classmethod
    async def of(cls, term: Terminal) -> "PaneTree":
        surfaces = await term.windows.surfaces()
        hidden = targets.hidden_ids(term, [surface.pane for surface in surfaces])
        whole = cls(surfaces, [surface for surface in surfaces if surface.pane.id not in hidden])
        shares_windows = len({surface.pane.id for surface in surfaces}) < len(surfaces)
        here = await current(term, whole) if shares_windows else None
        return replace(whole, current_session=here.pane.session_id) if here else whole

    def best_of(self, found: list[Surface]) -> Surface:
        """The active one, in the current session if tmux has linked its window into several."""
        return max(
            found,
            key=lambda each: (
                each.pane.session_id == self.current_session,
                each.pane.active,
                each.pane.window_active,
                each.shown,
            ),
        )

    def surface(self, pane: Pane) -> Surface:
        """As it is now, in the same session if it is still there."""
        found = [each for each in self.everything if each.pane.id == pane.id]
        if not found:
            raise NotFound(f"Pane {pane.id} has closed. List the panes, and choose another.")
        return next((each for each in found if each.pane.session_id == pane.session_id), found[0])

    def sessions(self) -> list[Surface]:
        """Each session, as its active pane."""
        by_session: dict[str, Surface] = {}
        for surface in self.visible:
            if surface.pane.active and (surface.pane.window_active or surface.pane.session_id not in by_session):
                by_session[surface.pane.session_id] = surface
        return list(by_session.values())

    def windows(self, pane: Pane) -> list[Surface]:
        """Each window of the pane's session, as its active pane."""
        return [each for each in self.visible if each.pane.session_id == pane.session_id and each.pane.active]

    def window(self, pane: Pane) -> list[Surface]:
        place = pane.session_id, pane.window_id
        return [each for each in self.everything if (each.pane.session_id, each.pane.window_id) == place]

    def tabs(self, surface: Surface) -> list[Surface]:
        return [each for each in self.window(surface.pane) if each.split == surface.split]


async def choose(term: Terminal, pane: Pane) -> None:
    """Focuses the pane, and makes it this client's default."""
    await term.backend.select(pane)
    term.default_panes[term.client] = pane


def chosen(term: Terminal, outline: PaneTree) -> Surface | None:
    """The process must match too, as ids start again when the terminal does."""
    if pane := term.default_panes.get(term.client):
        same = [each for each in outline.visible if each.pane.id == pane.id and pane.pid in (0, each.pane.pid)]
        return outline.surface(pane) if same else None
    return None


async def current(term: Terminal, outline: PaneTree) -> Surface | None:
    """Where new things go. None if the terminal has no panes."""
    if surface := chosen(term, outline):
        return surface
    sessions = outline.sessions()
    recent = await term.windows.recent_sessions() if len(sessions) > 1 else []
    ranks = {session_id: rank for rank, session_id in enumerate(recent)}
    return min(sessions, key=lambda each: ranks.get(each.pane.session_id, len(ranks)), default=None)


async def default(term: Terminal, outline: PaneTree, how_to_choose: str | Step) -> Surface:
    """As `current`, for what acts on a pane: one that was chosen and has gone is not replaced by another."""
    if term.client in term.default_panes and not chosen(term, outline):
        raise NotFound(
            "The pane that you chose last has closed, so nothing was done.", next_steps=[as_step(how_to_choose)]
        )
    if surface := await current(term, outline):
        return surface
    raise NotFound(f"There are no panes. Ask the person to open one in {term.windows.name}.")


async def refuse_own_default(term: Terminal, surface: Surface, how_to_choose: str | Step) -> None:
    if await hosts_caller(term, surface.pane):
        raise Refused(
            "The active pane hosts this agent itself, so it was left alone.", next_steps=[as_step(how_to_choose)]
        )


async def follow_own_change(term: Terminal, before: PaneTree) -> None:
    """After this client has closed or restarted its chosen pane, the choice passes to what took its place."""
    was = chosen(term, before)
    now = await PaneTree.of(term) if was else before
    if was and not chosen(term, now):
        heirs = [
            *(each for each in now.visible if each.pane.id == was.pane.id),
            *(each for each in now.window(was.pane) if each.pane.active),
            *(each for each in now.sessions() if each.pane.session_id == was.pane.session_id),
        ]
        term.default_panes[term.client] = (heirs[0] if heirs else was).pane
