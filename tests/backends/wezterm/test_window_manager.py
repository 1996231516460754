import pytest

from tmux_mcp.backends.window_manager import WindowManager
from tmux_mcp.errors import BadInput, Refused

pytestmark = pytest.mark.anyio


@pytest.fixture
async def first(backend):
    return await backend.pane("%0")


@pytest.fixture
def manager(backend):
    return backend.desk


async def test_what_wezterm_lacks_is_not_offered(manager, first):
    assert not any(
        map(
            manager.can,
            (
                WindowManager.swap,
                WindowManager.respawn,
                WindowManager.move_window,
                WindowManager.notify,
                WindowManager.sidebar,
                WindowManager.browse,
            ),
        )
    )
    with pytest.raises(BadInput, match="cannot rename a pane"):
        await manager.rename(first, "pane", "name")


async def test_windows_and_tabs_are_listed_in_order(backend, manager, first):
    other = await backend.create_session("-other", None)
    tab = await backend.create_window(first, "-t; #{x}", None)
    left = await manager.split(first, "left", None, share=0.25)
    assert [(each.pane.id, each.pane.window, each.pane.index) for each in await manager.surfaces()] == [
        (left.id, 0, 0),
        (first.id, 0, 1),
        (tab.id, 1, 0),
        (other.id, 0, 0),
    ]
    assert (other.session, tab.window_name, left.width) == ("-other", "-t; #{x}", first.width // 4)
    assert [(each.id, each.name, each.windows) for each in await backend.sessions()] == [
        ("$0", "default", 2),
        ("$1", "-other", 1),
    ]


async def test_new_panes_leave_the_focus_where_it_was(backend, manager, first, stand_in):
    await manager.split(first, "down", None)
    tab = await backend.create_window(first, None, None)
    extra = await manager.split(tab, "right", None)
    assert stand_in.focused() == first.id
    assert stand_in.panes()[tab.id]["is_active"]
    await manager.join(extra, first)
    assert (await backend.pane(extra.id)).window_id == first.window_id
    await manager.break_out(extra)
    assert (await backend.pane(extra.id)).window_id not in (first.window_id, tab.window_id)
    assert stand_in.focused() == first.id


async def test_the_named_pane_is_resized_and_not_the_active_one(manager, first, wezterm):
    lower = await manager.split(first, "down", None)
    await manager.split(lower, "right", None)
    width = wezterm.panes()[lower.id]["size"]["cols"]
    await manager.nudge(lower, "right", 7)
    assert wezterm.panes()[lower.id]["size"]["cols"] == width + 7
    assert wezterm.panes()[first.id]["is_active"]


async def test_a_zoomed_tab_is_not_resized(manager, first, wezterm):
    other = await manager.split(first, "right", None)
    wezterm("zoom-pane", "--pane-id", 0)
    with pytest.raises(Refused, match="zoomed"):
        await manager.nudge(other, "left", 1)
    assert wezterm.panes()[first.id]["is_zoomed"]


async def test_a_join_that_would_lose_the_pane_is_refused(backend, manager, first, wezterm):
    sliver = await manager.split(first, "right", None, share=0.01)
    with pytest.raises(BadInput, match="itself"):
        await manager.join(first, first)
    for attempt in (lambda: manager.join(first, sliver), lambda: manager.split(sliver, "right", None)):
        with pytest.raises(Refused, match="no room"):
            await attempt()
    assert set(wezterm.panes()) == {first.id, sliver.id}


async def test_the_latest_choice_counts_whoever_made_it(backend, manager, first, stand_in):
    second = await backend.create_session(None, None)
    tab = await backend.create_window(second, None, None)
    assert await manager.recent_sessions() == [first.session_id, second.session_id]
    await manager.show_session(tab)
    assert await manager.recent_sessions() == [second.session_id, first.session_id]
    stand_in.click(tab.id)
    assert await manager.recent_sessions() == [tab.session_id, first.session_id]
    stand_in.click(first.id)
    assert await manager.recent_sessions() == [first.session_id, tab.session_id]


async def test_another_workspace_cannot_be_shown(backend, manager, stand_in):
    with pytest.raises(Refused, match="cannot switch workspaces"):
        await manager.show_session(await backend.create_session("hidden", None))


async def test_a_new_window_opens_in_the_persons_workspace(backend, manager, first, stand_in):
    await manager.rename(first, "session", "-work")
    assert (await backend.create_session(None, None)).session == "-work"


async def test_workspaces_are_not_merged_by_a_rename(backend, manager, first):
    await backend.create_session("taken", None)
    with pytest.raises(BadInput, match="merge"):
        await manager.rename(first, "session", "taken")


async def test_a_name_with_a_nul_is_bad_input(manager, first):
    with pytest.raises(BadInput, match="NUL"):
        await manager.rename(first, "window", "a\0b")


async def test_a_tab_or_window_closes_with_all_its_panes(backend, manager, first, wezterm):
    tab, window = await backend.create_window(first, None, None), await backend.create_session(None, None)
    await manager.split(tab, "right", None)
    await backend.create_window(window, None, None)
    await backend.kill_window(tab)
    await backend.kill_session(window.session_id)
    assert list(wezterm.panes()) == [first.id]
