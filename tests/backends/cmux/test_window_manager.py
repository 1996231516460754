"""Arranging things, and never by way of the focus."""

import uuid

import pytest

from tests.support.cmux.browser import PNG
from tmux_mcp.backends.cmux.backend import CmuxBackend
from tmux_mcp.backends.cmux.window_manager import CmuxWindowManager
from tmux_mcp.backends.window_manager import Notification, WindowManager
from tmux_mcp.errors import BackendFailure, BadInput, NotFound, Refused

pytestmark = pytest.mark.anyio


async def splits(backend):
    found = {}
    for surface in await backend.desk.surfaces():
        found.setdefault(surface.split, []).append(surface.pane.id)
    return list(found.values())


def test_every_optional_operation_is_there():
    operations = [each for name, each in vars(WindowManager).items() if callable(each) and not name.startswith("_")]
    assert [each.__name__ for each in operations if not CmuxWindowManager.can(each)] == ["make_room"]


async def test_the_listing(cmux, backend, first, home):
    await backend.desk.rename(first, "session", "work")
    await backend.desk.rename(first, "pane", "editor")
    await backend.desk.add_tab(first)
    one, two = await backend.desk.surfaces()
    assert (one.pane.id, one.split, one.pane.window_id, one.pane.session_id) == ("%1001", 101, "@11", "$1")
    assert (one.pane.session, one.pane.window_name, one.pane.title) == ("work", "work", "editor")
    assert (one.pane.command, one.pane.cwd, one.pane.width, one.pane.height) == ("bash", str(home), 240, 72)
    assert str(one.pane.pid) == cmux.tmux.get(cmux.tmux_pane(one.pane.id), "pane_pid")
    assert [(each.pane.active, each.shown, each.split) for each in (one, two)] == [
        (True, True, 101),
        (False, False, 101),
    ]
    assert set(one.uuids) == {"surface", "pane", "workspace", "window"}


async def test_a_stale_ref_never_falls_to_the_focused_surface(cmux, backend, first):
    manager, gone = backend.desk, await backend.create_window(first, "gone", None)
    await backend.look(gone.id)
    cmux.call("workspace.close", workspace_id=gone.window_id.replace("@", "workspace:"))
    for call in (
        lambda: backend.paste(gone.id, b"typed"),
        lambda: backend.look(gone.id),
        lambda: backend.kill_pane(gone),
        lambda: backend.kill_window(gone),
        lambda: backend.kill_session("$9"),
        lambda: backend.select(gone),
        lambda: manager.split(gone, "right", None),
        lambda: manager.respawn(gone),
        lambda: manager.rename(gone, "pane", "x"),
        lambda: manager.join(first, gone),
        lambda: manager.sidebar(gone).set_status("k", "v", None, None),
        lambda: manager.notify(Notification("t", "", "", pane_id=gone.id)),
    ):
        with pytest.raises(NotFound):
            await call()
    assert await backend.panes() == [first]
    assert (await backend.look(first.id)).lines == ["me@box$"]
    for params in (request.get("params", {}) for request in cmux.requests):
        assert all(uuid.UUID(value) for name, value in params.items() if name.endswith("_id"))
        assert "workspace_id" in params or not {"surface_id", "pane_id"} & set(params)


async def test_a_surface_that_the_person_moved_is_followed(cmux, backend, first):
    moved = await backend.desk.split(first, "down", None)
    cmux.call("pane.break", surface_id=moved.id.replace("%", "surface:"))
    assert (await backend.look(moved.id)).pane.window_id != first.window_id


async def test_closing(start):
    backend = CmuxBackend(start(confirms_closing=True).env)
    (first,) = await backend.panes()
    other = await backend.create_window(first, "other", None)
    await backend.kill_pane(await backend.desk.split(other, "left", None))
    await backend.kill_pane(other)
    await backend.kill_session((await backend.create_session(None, None)).session_id)
    with pytest.raises(BackendFailure, match=r"did not close workspace:11.*last workspace"):
        await backend.kill_pane(first)
    assert await backend.panes() == [first]


async def test_windows_and_workspaces(backend, first, home):
    (home / "project").mkdir()
    made = await backend.create_session("api", "project")
    assert (made.session, made.cwd, made.window_active) == ("api", str(home / "project"), True)
    near = await backend.create_window(made, "logs", None)
    assert (near.session_id, near.cwd, near.window_active) == (made.session_id, made.cwd, False)
    assert await backend.desk.recent_sessions() == [first.session_id, made.session_id]
    await backend.desk.show_session(made)
    await backend.select(near)
    assert await backend.desk.recent_sessions() == [near.session_id, first.session_id]
    await backend.desk.move_window(near, first)
    await backend.desk.order_window(near, 0)
    assert [pane.id for pane in await backend.panes()] == [near.id, first.id, made.id]
    assert [(each.name, each.windows) for each in await backend.sessions()] == [("Terminal", 2), ("api", 1)]
    with pytest.raises(BadInput, match="does not exist"):
        await backend.create_session(None, "missing")


async def test_sizes_are_in_cells(backend, first):
    right = await backend.desk.split(first, "right", None, share=0.25)
    above = await backend.desk.split(right, "up", None, share=0.25)
    assert (right.width, above.height) == (60, 18)
    await backend.desk.nudge(first, "right", 10)
    await backend.desk.nudge(above, "down", 2)
    assert [(pane.width, pane.height) for pane in await backend.panes()] == [(190, 72), (50, 20), (50, 52)]


async def test_tabs_and_splits(backend, first):
    manager = backend.desk
    a, b, c = first, await manager.add_tab(first), await manager.add_tab(first)
    await manager.order_pane(a, 1)
    assert await splits(backend) == [[b.id, a.id, c.id]]
    await manager.order_pane(c, 0)
    await manager.move_to_edge(b, "left")
    assert await splits(backend) == [[b.id], [c.id, a.id]]
    with pytest.raises(Refused, match="split to itself"):
        await manager.move_to_edge(b, "right")
    with pytest.raises(Refused, match="selected tabs"):
        await manager.swap(b, c)
    await manager.swap(a, b)
    assert await splits(backend) == [[a.id], [c.id, b.id]]
    await manager.break_out(c)
    assert [pane.window for pane in await backend.panes()] == [0, 0, 1]
    await manager.join(c, a)
    assert await splits(backend) == [[a.id, c.id], [b.id]]


async def test_a_respawn_gives_a_new_shell(backend, first, shown):
    await backend.paste(first.id, b"cat\r")
    await backend.desk.respawn(first)
    assert (await shown(backend, first.id, "me@box$")).pane.pid not in (0, first.pid)


async def test_knowing_our_own_surface(cmux, backend, first):
    other = await backend.desk.split(first, "right", None)
    own = (await backend.desk.surfaces())[0].uuids["surface"]
    inside = CmuxBackend(cmux.env | {"CMUX_SURFACE_ID": own.lower()})
    assert [await inside.hosts_us(first), await inside.hosts_us(other)] == [True, False]
    assert not await backend.hosts_us(first)


async def test_notifications(backend, first):
    other = await backend.create_window(first, None, None)
    await backend.desk.notify(Notification("Done", "build", "all green", pane_id=other.id))
    (note,) = await backend.desk.notifications()
    assert note == Notification("Done", "build", "all green", other.id, other.window_id, note.created_at)
    await backend.desk.clear_notifications()
    assert await backend.desk.notifications() == []


async def test_a_browser_is_driven_but_not_typed_into(backend, first):
    manager = backend.desk
    browser = await manager.open_browser(first, "https://example.test/", None)
    assert [(each.kind, each.url) for each in await manager.surfaces()][1] == ("browser", "https://example.test/")
    await manager.browse(browser, "fill", {"selector": "#name", "text": "Ada"})
    await manager.browse(browser, "click", {"selector": "#go"})
    assert (await manager.browse(browser, "get.text", {"selector": "h1"}))["value"] == "Hello Ada"
    with pytest.raises(BackendFailure, match="js_error"):
        await manager.browse(browser, "eval", {"script": "nope"})
    with pytest.raises(BadInput, match="not a browser"):
        await manager.browse(first, "reload", {})
    assert "is a browser" in (await backend.look(browser.id)).lines[0]
    for call in (lambda: backend.paste(browser.id, b"x"), lambda: backend.look(browser.id, 10)):
        with pytest.raises(Refused, match="is a browser, not a terminal"):
            await call()


@pytest.mark.parametrize("url", [None, "https://example.test/"])
async def test_a_browser_that_is_turned_off(start, url):
    backend = CmuxBackend(start(has_browser=False).env)
    with pytest.raises(BackendFailure, match=r"Turn (it|the browser) on"):
        await backend.desk.open_browser((await backend.panes())[0], url, "right")


async def test_a_picture_of_the_screen(backend, home):
    await backend.desk.photograph(home / "screen.png")
    assert (home / "screen.png").read_bytes() == PNG
    with pytest.raises(BackendFailure, match="screencapture"):
        await backend.desk.photograph(home / "missing/screen.png")
