"""Files as cmux-agent-mcp writes them."""

import json

import pytest


@pytest.fixture
def terminal():
    return "tmux"


def theirs(home, name="session.json", **changes):
    surfaces = [
        {"surface_ref": "surface:7", "cli": "claude", "session_id": "0a1b-2c", "cwd": str(home / "bin")} | changes,
        {"surface_ref": "surface:8", "cli": "codex", "session_id": None, "cwd": str(home)},
        {"surface_ref": "surface:9", "cli": "shell", "session_id": None, "cwd": str(home)},
    ]
    workspaces = [
        {"workspace_ref": "workspace:4", "name": "#(touch ran)", "surfaces": surfaces[1:]},
        {"workspace_ref": "workspace:5", "name": "review", "surfaces": surfaces[:1]},
    ]
    path = home / ".cmux-agent-mcp" / name
    path.parent.mkdir(exist_ok=True)
    whole = {"saved_at": "2026-03-01T10:00:00.000Z", "project_root": str(home), "git_branch": None}
    path.write_text(json.dumps(whole | {"workspaces": workspaces}))
    return path


@pytest.mark.parametrize("name", ["session.json", "session.autosave.json"])
def test_their_file_imports(client, home, name):
    theirs(home, name)
    reply = client("session_recover").json
    assert (reply["recovered"], reply["workspaces"], reply["surfaces"]) == (True, 2, 3)
    codex, _, claude = (row["surface"] for row in reply["details"])
    client.shows(codex, "ready resume --last\n")
    client.shows(claude, "ready --resume 0a1b-2c\n")
    rows = client("list_workspaces").json["workspaces"][1:]
    assert [(row["title"], row["current_directory"]) for row in rows] == [
        ("#(touch ran)", str(home)),
        ("review", f"{home}/bin"),
    ]


@pytest.mark.parametrize(
    "change",
    [
        {"session_id": "x; touch ran"},
        {"session_id": "x\n"},
        {"session_id": "--dangerously-skip-permissions"},
        {"cli": "touch ran"},
        {"cwd": "/none/$(touch ran)"},
        {"cwd": 3},
        {"cli": "goose"},
    ],
)
def test_a_bad_value_opens_nothing(client, home, change):
    theirs(home, **change)
    client.error("session_recover")
    assert (client.workspaces(), list(home.rglob("ran"))) == ([client.workspace], [])


def test_saving_keeps_the_file_before_and_never_replaces_a_damaged_one(client, home):
    path = theirs(home)
    old = path.read_text()
    client("session_save")
    assert (path.with_name("session.backup.json").read_text(), json.loads(path.read_text())["version"]) == (old, 1)
    for text in ("{", '{"version": 2, "workspaces": []}'):
        path.write_text(text)
        assert "kept as it is" in client.error("session_save")
        assert path.read_text() == text


def test_the_policy_judges_what_would_be_resumed(client, home):
    theirs(home)
    client.connect("commands: {rules: [{match: codex resume, action: deny}]}").denial("cmux_session_recover")
