"""Reads `wezterm cli list`."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote, urlsplit

from tmux_mcp.backends.lookups import no_pane
from tmux_mcp.backends.wezterm.cli import INSTALL, Cli
from tmux_mcp.errors import BackendFailure
from tmux_mcp.model import Pane

_DEFAULT_SCROLLBACK = 3500  # the CLI does not tell the person's own


@dataclass(frozen=True)
class Listing:
    """WezTerm's panes at one moment, without what it leaves out: processes, scrollback, and which tabs are shown."""

    panes: list[Pane]
    zoomed_tabs: frozenset[str]

    def pane(self, pane_id: str) -> Pane:
        for pane in self.panes:
            if pane.id == pane_id:
                return pane
        raise no_pane(pane_id)

    def tab(self, tab_id: str) -> list[Pane]:
        return [pane for pane in self.panes if pane.window_id == tab_id]

    def active_in(self, tab_id: str) -> Pane | None:
        return next((pane for pane in self.tab(tab_id) if pane.active), None)


async def read_listing(cli: Cli) -> Listing:
    records = await cli.records("list")
    try:
        records.sort(key=lambda record: record["window_id"])  # windows come in no order, and their tabs in order
        zoomed = frozenset(f"@{record['tab_id']}" for record in records if record["is_zoomed"])
        return Listing(list(_panes(records)), zoomed)
    except KeyError as field:
        raise BackendFailure(f"This WezTerm is too old: its list of panes has no {field}. {INSTALL}") from None


def _panes(records: Iterable[Mapping[str, Any]]) -> Iterable[Pane]:
    windows: dict[int, dict[int, int]] = {}  # for each of their tabs, the panes so far
    for record in records:
        tabs, tab = windows.setdefault(record["window_id"], {}), record["tab_id"]
        tabs[tab] = tabs.get(tab, 0) + 1
        width, height = record["size"]["cols"], record["size"]["rows"]
        yield Pane(
            id=f"%{record['pane_id']}",
            index=tabs[tab] - 1,
            active=record["is_active"],
            session=record["workspace"],
            session_id=f"${record['window_id']}",
            window=len(tabs) - 1,
            window_id=f"@{tab}",
            window_name=record["tab_title"],
            window_active=False,
            width=width,
            height=height,
            title=record["title"],
            command="",
            cwd=unquote(urlsplit(record["cwd"]).path).removesuffix("/") or "/" * bool(record["cwd"]),
            pid=0,
            tty=record["tty_name"] or "",
            dead=False,
            exit_code=None,
            input_off=False,
            alternate_screen=False,
            application_keys=False,
            cursor_x=record["cursor_x"],
            cursor_y=min(record["cursor_y"], height - 1),
            history_size=0,
            history_limit=_DEFAULT_SCROLLBACK,
        )
