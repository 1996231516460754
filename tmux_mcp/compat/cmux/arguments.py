"""Arguments that name places. Refs are resolved once, before the policy decides, so that it and the tool agree."""

from typing import Annotated

from pydantic import Field, PrivateAttr

from tmux_mcp.backends.window_manager import Surface
from tmux_mcp.compat.cmux.refs import Kind, find, ref
from tmux_mcp.errors import Ability, BadInput, NotFound, Step
from tmux_mcp.model import Pane, Target
from tmux_mcp.terminal.terminal import Terminal
from tmux_mcp.terminal.windows import tree
from tmux_mcp.terminal.windows.tree import PaneTree
from tmux_mcp.tools.arguments import Args, Name, SomeText

HOW_TO_CHOOSE = Step(
    "see ",
    Ability.LIST_PANES,
    ", then name a surface or choose one with ",
    Ability.CHOOSE_PANE,
    otherwise="name a surface",
)

Workspace = Annotated[Name, Field(description="Workspace ref, such as workspace:2.")]
Window = Annotated[Name, Field(description="Window ref, such as window:1.")]
Split = Annotated[Name, Field(description="Pane ref, such as pane:3.")]
SurfaceRef = Annotated[Name, Field(description="Surface ref, such as surface:3.")]
AnyWorkspace = Annotated[Name | None, Field(description="Workspace ref. Default: the current one.")]
AnySurface = Annotated[Name | None, Field(description="Surface ref. Default: the active one.")]
Folder = Annotated[SomeText | None, Field(description="Folder to start in. Default: the project root.")]


class Placed(Args):
    """Arguments whose refs are looked up in the pane tree before the call runs.

    `locate` returns the surface that the call acts on, and notes in `_others` what else it touches.
    """

    _pane_tree: PaneTree = PrivateAttr()
    _here: Surface | None = PrivateAttr(None)
    _others: list[Surface] = PrivateAttr(default_factory=list)

    async def prepare(self, term: Terminal) -> None:
        self._pane_tree = await PaneTree.of(term)
        self._here = await self.locate(term)

    async def locate(self, term: Terminal) -> Surface | None:
        return None

    @property
    def pane_tree(self) -> PaneTree:
        return self._pane_tree

    @property
    def outline(self) -> PaneTree:
        """The released name of `pane_tree`."""
        return self._pane_tree

    @property
    def found(self) -> Surface | None:
        return self._here

    @property
    def others(self) -> list[Surface]:
        return self._others

    @property
    def destination(self) -> Surface:
        """The first place that was noted with `also`."""
        return self._others[0]

    @property
    def here(self) -> Surface:
        assert self._here
        return self._here

    @property
    def target(self) -> Target:
        return Target(self._here.pane.id) if self._here else Target()

    @property
    def other_targets(self) -> tuple[Target, ...]:
        return tuple(Target(each.pane.id) for each in self._others)

    def find(self, name: str, kind: Kind) -> Surface:
        """A surface or split must lie in the workspace, if the call names one."""
        found = find(self._pane_tree, name, kind)
        workspace = getattr(self, "workspace", None) if kind in ("surface", "pane") else None
        if workspace and find(self._pane_tree, workspace, "workspace").pane.window_id != found.pane.window_id:
            raise NotFound(
                f"{name} is not in {workspace}, so nothing was done.",
                next_steps=[Step("see ", Ability.LIST_PANES, otherwise="leave out the workspace")],
            )
        return found

    def also(self, name: str, kind: Kind) -> Surface:
        """Another place that the call touches, in any workspace."""
        self._others.append(find(self._pane_tree, name, kind))
        return self._others[-1]

    async def active_in(self, term: Terminal, workspace: str | None) -> Surface:
        if workspace is None:
            return await tree.default(term, self._pane_tree, HOW_TO_CHOOSE)
        active, chosen = self.find(workspace, "workspace"), tree.chosen(term, self._pane_tree)
        return chosen if chosen and chosen.pane.window_id == active.pane.window_id else active

    async def named_or_active(self, term: Terminal, *names: str | None) -> Surface:
        """The names are a tool's several ways to give one surface."""
        found = [self.find(name, "surface") for name in names if name]
        if len({(each.pane.window_id, each.split) for each in found}) > 1:
            raise BadInput(f"{' and '.join(filter(None, names))} are different places. Give only one.")
        return found[0] if found else await self.active_in(term, getattr(self, "workspace", None))


class InWindow(Placed):
    """Arguments of a call that acts on the current window, if there is any."""

    async def locate(self, term: Terminal) -> Surface | None:
        return await tree.current(term, self._pane_tree)

    @property
    def beside(self) -> Pane | None:
        return self._here.pane if self._here else None


class OnWorkspace(Placed):
    """Arguments of a call that acts on a whole workspace."""

    workspace: AnyWorkspace = None

    async def locate(self, term: Terminal) -> Surface:
        active = await self.active_in(term, self.workspace)
        self._others += self._pane_tree.window(active.pane)
        return active

    @property
    def surfaces(self) -> list[Surface]:
        return self._pane_tree.window(self.here.pane)

    @property
    def terminals(self) -> list[Surface]:
        return [each for each in self.surfaces if each.kind == "terminal"]


class NearSurface(Placed):
    """Arguments that name a surface, for a call that does no harm to the agent's own."""

    workspace: AnyWorkspace = None
    surface: AnySurface = None

    async def locate(self, term: Terminal) -> Surface:
        return await self.named_or_active(term, self.surface)


class OnSurface(NearSurface):
    """Arguments that name a surface, whose default must not be the agent's own."""

    async def locate(self, term: Terminal) -> Surface:
        found = await super().locate(term)
        if self.surface is None:
            await tree.refuse_own_default(term, found, HOW_TO_CHOOSE)
        return found


class OnTerminal(OnSurface):
    """Arguments that name a surface, which must be a terminal."""

    async def locate(self, term: Terminal) -> Surface:
        return terminal_only(await super().locate(term))


def terminal_only(surface: Surface) -> Surface:
    if surface.kind != "terminal":
        raise BadInput(
            f"{ref('surface', surface)} is no terminal.",
            next_steps=[Step("use a browser tool such as ", Ability.READ_PAGE), Step("name another surface")],
        )
    return surface


async def project_folder(term: Terminal, cwd: str | None = None) -> str:
    """On the terminal's machine."""
    return await term.backend.folder(cwd or term.project_root)
