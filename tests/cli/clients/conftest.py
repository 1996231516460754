import pytest
from click.testing import CliRunner

from tmux_mcp.cli.clients.catalogue import clients
from tmux_mcp.cli.clients.config import Config
from tmux_mcp.cli.main import main


@pytest.fixture(autouse=True)
def scratch_clients(home, monkeypatch):
    """No test can reach the person's own clients."""
    for name in ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("SHELL", "/bin/sh")
    assert all(client.path.is_relative_to(home) for client in clients().values())


@pytest.fixture
def install():
    def invoke(*arguments, status=0):
        result = CliRunner().invoke(main, ["install", *map(str, arguments)], catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result.output

    return invoke


@pytest.fixture
def entry():
    return lambda name: Config(clients()[name]).entry


@pytest.fixture
def config():
    """A client's file, with this in it."""

    def write(name, text):
        path = clients()[name].path
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return path

    return write
