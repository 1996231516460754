"""Chooses the tools that an error's next steps name, from those that the caller has."""

from collections.abc import Container, Mapping

from tmux_mcp.errors import USUAL_TOOLS, Ability, ToolNames

Family = Mapping[Ability, tuple[str, ...]]  # one server's tools for each ability, the best first


def _usual(prefix: str) -> Family:
    return {ability: (name,) for ability, name in USUAL_TOOLS.items() if name.startswith(prefix)}


# A tool is listed only if a step's words hold for it too. So nothing stands in for RUN or WAIT, whose steps speak of
# jobs, and WezTerm's control characters do not stand in for named keys.
NATIVE: Family = {
    **_usual("tmux_"),
    Ability.CAPTURE: ("tmux_capture_pane", "tmux_read_panes"),
    Ability.CREATE_SESSION: ("tmux_create_session", "tmux_launch"),
    Ability.LIST_PANES: ("tmux_list_panes", "tmux_list_windows"),
}
CMUX: Family = {
    **_usual("cmux_"),
    Ability.CAPTURE: ("cmux_read_screen", "cmux_capture_pane"),
    Ability.CREATE_SESSION: ("cmux_new_window",),
    Ability.CREATE_WINDOW: ("cmux_new_workspace",),
    Ability.KILL_PANE: ("cmux_close_surface",),
    Ability.LIST_PANES: ("cmux_tree", "cmux_list_pane_surfaces"),
    Ability.LIST_WINDOWS: ("cmux_list_workspaces",),
    Ability.PRESS_KEYS: ("cmux_send_key",),
    Ability.SEND_TEXT: ("cmux_send", "cmux_send_panel"),
}
WEZTERM: Family = {
    Ability.CAPTURE: ("read_terminal_output",),
    Ability.CHOOSE_PANE: ("switch_pane",),
    Ability.LIST_PANES: ("list_panes",),
    Ability.SEND_TEXT: ("write_to_specific_pane", "write_to_terminal"),
}

# Each family spells ids its own way, so another family's list would not help to repeat the call.
_DEAL_IN_IDS = {Ability.LIST_PANES, Ability.LIST_WINDOWS, Ability.CHOOSE_PANE}


def family_of(tool_name: str, *, borrowed: bool) -> Family:
    if not borrowed:
        return NATIVE
    return CMUX if tool_name.startswith("cmux_") else WEZTERM


def tool_names(own: Family, available: Container[str]) -> ToolNames:
    """For each ability, the best available tool of the caller's own family, or else of another."""
    chosen: dict[Ability, str] = {}
    for family in (own, NATIVE, CMUX):  # WezTerm's reach only the active pane, or always press Enter
        for ability, names in family.items():
            usable = [name for name in names if name in available]
            if usable and (family is own or ability not in _DEAL_IN_IDS):
                chosen.setdefault(ability, usable[0])
    return chosen
