import os
from pathlib import Path

import anyio
import pytest

from tests.support.tmux import until
from tmux_mcp.backends.wezterm import cli
from tmux_mcp.backends.wezterm.backend import WeztermBackend
from tmux_mcp.errors import BackendFailure, NotFound

pytestmark = pytest.mark.anyio


@pytest.fixture
def scripted(home):
    """A back end whose `wezterm` is this shell script."""

    def build(script, **environ):
        (home / "wezterm").write_text(f"#!/bin/sh\n{script}\n")
        (home / "wezterm").chmod(0o755)
        return WeztermBackend({**os.environ, **environ}, str(home / "wezterm"))

    return build


async def test_an_absent_binary_names_the_option(home):
    backend = WeztermBackend(os.environ, str(home / "nowhere"))
    for call in (backend.panes, backend.sessions, backend.desk.surfaces, backend.desk.recent_sessions):
        with pytest.raises(BackendFailure, match=r"not found at .*nowhere.*--wezterm"):
            await call()


async def test_the_binary_is_found_on_path(wezterm, environ):
    backend = WeztermBackend(environ | {"PATH": str(Path(wezterm.binary).parent)})
    assert [pane.id for pane in await backend.panes()] == ["%0"]


async def test_a_dead_socket_names_the_variable_and_starts_no_server(wezterm, environ, home):
    backend = WeztermBackend(environ | {"WEZTERM_UNIX_SOCKET": str(home / "dead")}, wezterm.binary)
    for call in (backend.panes, lambda: backend.paste("%0", b"x"), lambda: backend.create_session(None, None)):
        with pytest.raises(BackendFailure, match=r"not running at .*dead.*WEZTERM_UNIX_SOCKET"):
            await call()
    assert not list(home.glob("dead*"))


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("echo \"error: unexpected argument '--format' found\" >&2; exit 2", "too old.*--format.*--wezterm"),
        ("""echo '[{"window_id": 0, "tab_id": 0, "pane_id": 0}]'""", "too old.*is_zoomed.*--wezterm"),
        ("echo hello", "printed 'hello.*--wezterm"),
        ("echo '10:00:00.000  ERROR  wezterm > odd; terminating' >&2; exit 1", "rejected `list`: odd. Check"),
        ("exit 7", "exit status 7"),
    ],
)
async def test_an_old_or_wrong_program_is_explained(scripted, script, message):
    with pytest.raises(BackendFailure, match=message):
        await scripted(script).panes()


async def test_a_warning_is_no_failure(scripted):
    assert await scripted("echo 'WARN failed to connect to a font server' >&2; echo []").panes() == []


async def test_a_hung_cli_is_killed(scripted, home, monkeypatch):
    monkeypatch.setattr(cli, "DEADLINE_SECONDS", 1)
    with pytest.raises(BackendFailure, match="did not answer `list` within 1 s"):
        await scripted(f"echo $$ >{home}/pid; exec sleep 600").panes()
    with pytest.raises(ProcessLookupError):
        os.kill(int((home / "pid").read_text()), 0)


async def test_a_cancel_lets_the_text_arrive_whole(wezterm, scripted, home):
    os.mkfifo(home / "go")
    hold = f'[ "$3" = send-text ] && touch {home}/held && read _ <{home}/go'
    backend = scripted(f'{hold}\nexec {wezterm.binary} "$@"', **wezterm.env)
    async with anyio.create_task_group() as group:
        group.start_soon(backend.paste, "%0", b"echo $((6*7))\r")
        await anyio.to_thread.run_sync(until, (home / "held").exists)
        group.cancel_scope.cancel()
        (home / "go").write_text("\n")
    wezterm.shows("%0", "\n42\n")


async def test_a_closed_pane_never_stands_for_another(wezterm, environ):
    backend = WeztermBackend(environ | {"WEZTERM_PANE": "0"}, wezterm.binary)
    first, manager = await backend.pane("%0"), backend.desk
    gone = await backend.create_session(None, None)
    await backend.kill_pane(gone)
    before = wezterm.panes()
    for call in (
        lambda: backend.look(gone.id),
        lambda: backend.paste(gone.id, b"oops"),
        lambda: backend.create_window(gone, None, None),
        lambda: backend.select(gone),
        lambda: backend.kill_pane(gone),
        lambda: backend.kill_window(gone),
        lambda: backend.kill_session(gone.session_id),
        lambda: manager.show_session(gone),
        lambda: manager.rename(gone, "window", "oops"),
        lambda: manager.rename(gone, "session", "oops"),
        lambda: manager.split(gone, "right", None),
        lambda: manager.nudge(gone, "left", 1),
        lambda: manager.join(gone, first),
        lambda: manager.join(first, gone),
        lambda: manager.break_out(gone),
    ):
        with pytest.raises(NotFound):
            await call()
    assert wezterm.panes() == before


async def test_wezterm_itself_opens_a_window_for_a_closed_pane(wezterm):
    wezterm("spawn", "--pane-id", 99)
    assert len({pane["window_id"] for pane in wezterm.panes().values()}) == 2


@pytest.mark.parametrize("pane_id", ["", "0", "%", "%-1", "%0 ", "--help"])
async def test_a_malformed_id_is_not_found(backend, pane_id):
    with pytest.raises(NotFound):
        await backend.paste(pane_id, b"oops")
