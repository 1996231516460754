import pytest

from tests.support.agent import in_process
from tmux_mcp import Settings, build_gate


@pytest.fixture
def restart(reach):
    """Connects an agent to a new server."""
    return lambda: in_process(build_gate(Settings(**reach)))
