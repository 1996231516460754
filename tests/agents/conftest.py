"""Real coding agents against a mock model. `make agents` runs these, with no network."""

import os

import pytest

from tests.support import coding_agents, mock_model
from tests.support.agent import over_stdio
from tests.support.needs import require

collect_ignore_glob = [] if os.environ.get("TEST_AGENTS") else ["test_*.py"]


@pytest.fixture(params=coding_agents.NAMES)
def name(request):
    require((coding_agents.BIN / request.param).exists(), request.param)
    return request.param


@pytest.fixture
def model(home, monkeypatch):
    """Everything that the test starts has only the variables that lead to this model."""
    with mock_model.running() as running:
        variables = coding_agents.furnish(home, running)
        for variable in os.environ.keys() - {"PYTEST_CURRENT_TEST"}:
            monkeypatch.delenv(variable)
        for variable, value in variables.items():
            monkeypatch.setenv(variable, value)
        monkeypatch.chdir(home / "project")
        yield running
    coding_agents.end_leftovers(home)


@pytest.fixture
def boss(model, tmux):
    """A client that directs the agents, through a server of its own."""
    with over_stdio(*tmux.flags, "--toolsets", "all", env=dict(os.environ)) as connected:
        yield connected
