"""An agent with the wezterm and cmux toolsets, on each terminal. It works in a window of its own."""

import sys
from contextlib import ExitStack

import pytest

from tests.support.agent import in_process
from tests.support.cmux import running_cmux
from tests.support.needs import real
from tests.support.tmux import BINARY, until
from tests.support.wezterm import running_wezterm
from tmux_mcp.cli.build import build_gate
from tmux_mcp.cli.settings import Settings

AGENT = """#!{python}
import sys
print("ready", *sys.argv[1:])
while True:
    print("heard", input("ask> "))
"""


class CmuxClient:
    """Sees only what the tools show, and files, so that it can be pointed at a real terminal."""

    def __init__(self, connect):
        self.connect, self.agent = connect, connect()
        opened = self("new_window").json
        self.window, self.workspace, self.surface = opened["window_ref"], opened["workspace_ref"], opened["surface"]
        self("focus_window", window=self.window)
        self.ready(self.surface)

    def __call__(self, tool, /, **arguments):
        return self.agent(f"cmux_{tool}", **arguments)

    def error(self, tool, /, **arguments):
        return self.agent.error(f"cmux_{tool}", **arguments)

    def screen(self, surface):
        return self("read_screen", surface=surface).raw

    def shows(self, surface, text):
        until(lambda: text in self.screen(surface))

    def ready(self, surface):
        until(lambda: self.screen(surface))
        return surface

    def split(self, direction="right"):
        return self.ready(self("new_split", direction=direction, surface=self.surface).json["surface"])

    def surfaces(self, workspace=None):
        return [row["ref"] for row in self.rows(workspace)]

    def rows(self, workspace=None):
        return self("list_pane_surfaces", workspace=workspace or self.workspace).json["surfaces"]

    def pane_of(self, surface):
        return next(row["pane_ref"] for row in self.rows() if row["ref"] == surface)

    def workspaces(self):
        return [row["ref"] for row in self("list_workspaces").json["workspaces"]]

    def needs(self, tool):
        """True if the terminal has the tool. One that lacks it must not list it."""
        listed = f"cmux_{tool}" in {each.name for each in self.agent.tools()}
        assert listed or "Unknown tool" in self.error(tool)
        return listed


@pytest.fixture(params=["tmux", "wezterm", "cmux"])
def terminal(request):
    return request.param


@pytest.fixture
def client(terminal, tmux, home, monkeypatch):
    (home / "bin").mkdir()
    for name in ("claude", "codex"):
        (home / "bin" / name).write_text(AGENT.format(python=sys.executable))
        (home / "bin" / name).chmod(0o755)
    with ExitStack() as stack:
        env, stand_in = {}, None
        if terminal == "cmux" and real("cmux"):
            env = {"CMUX_SOCKET_PATH": real("cmux")}
        elif terminal != "tmux":
            stand_in = stack.enter_context({"wezterm": running_wezterm, "cmux": running_cmux}[terminal](home))
            env = stand_in.env
        for name, value in env.items():
            monkeypatch.setenv(name, value)

        def connect(policy=None, **options):
            if policy and ":" in str(policy):
                (home / "policy.yaml").write_text(policy)
                policy = home / "policy.yaml"
            settings = Settings(
                socket=tmux.socket,
                tmux=BINARY,
                toolsets="wezterm,cmux",
                terminal=terminal,
                wezterm=env.get("TMUX_MCP_WEZTERM"),
                agents=f"claude={home}/bin/claude; codex={home}/bin/codex; goose={home}/bin/missing",
                policy=policy and str(policy),
                state_dir=str(home / "state"),
            )
            return stack.enter_context(in_process(build_gate(settings), **options))

        opened = CmuxClient(connect)
        opened.stand_in = stand_in
        yield opened
        if real(terminal):
            opened.agent.attempt("cmux_close_window", window=opened.window)
    assert terminal == "tmux" or tmux.sessions() == []
