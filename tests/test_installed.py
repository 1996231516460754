"""The package as a person gets it: through uvx, outside the checkout, doing a day's work."""

import os
import shutil
import subprocess
import sys
import urllib.request
from pathlib import Path

import pytest

from tests.support.agent import over_stdio
from tests.support.sshd import free_port

CHECKOUT = Path(__file__).parents[1]
UV = Path(sys.executable).with_name("uv")
# Read before the tests' own HOME hides the person's package cache and index settings.
REAL_ENVIRONMENT = {name: value for name, value in os.environ.items() if not name.startswith("TMUX")}

FAILING_TEST = "from prices import total\n\n\ndef test_total():\n    assert total([1, 2]) == 3\n"


def run(*command, **options):
    return subprocess.run(command, check=True, capture_output=True, text=True, **options).stdout


@pytest.fixture(params=["wheel", "git"])
def source(request, tmp_path):
    copy = tmp_path / "source"
    shutil.copytree(CHECKOUT / "tmux_mcp", copy / "tmux_mcp", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(CHECKOUT / name, copy)
    if request.param == "wheel":
        run(UV, "build", "--wheel", "--python", sys.executable, cwd=copy, env=REAL_ENVIRONMENT)
        return str(next(copy.glob("dist/*.whl")))
    for step in ("init", "add .", "-c user.name=test -c user.email=test@example.invalid commit -m Copy"):
        run("git", *step.split(), cwd=copy)
    return f"git+file://{copy}"


@pytest.mark.timeout(600)
def test_a_days_work(source, tmux, home, ssh):
    uvx = [str(UV), "tool", "run", "-q", "--python", sys.executable, "--from", source]
    run(*uvx, "tmux-mcp", "--version", env=REAL_ENVIRONMENT)
    # uv gets the real environment, and the server that it starts gets the scratch one.
    private = [f"{name}={os.environ[name]}" for name in ("HOME", "TMPDIR", "TMUX_TMPDIR")]
    command = [*uvx, "env", *private, "tmux-mcp"]
    (home / "prices.py").write_text("def total(items):\n    return max(items)\n")
    (home / "test_prices.py").write_text(FAILING_TEST)
    run_tests = f"{sys.executable} -B -m pytest -q"

    with over_stdio(*tmux.flags, command=command, env=REAL_ENVIRONMENT | {"XDG_CONFIG_HOME": ""}) as agent:
        pane = agent("tmux_create_session", session_name="dev", start_directory=str(home)).json["pane_id"]
        code, output = agent.run(pane, run_tests).result
        assert (code, "assert 2 == 3" in output) == (1, True)

        assert agent.run(pane, "vim -u NONE prices.py").status == "fullscreen"
        agent.submit(pane, ":%s/max/sum/")
        assert agent.submit(pane, ":wq").result[0] == 0
        assert agent.run(pane, run_tests).result[0] == 0

        port, side = free_port(), agent("tmux_create_window", session_name="dev").json["pane_id"]
        server = agent.run(side, f"{sys.executable} -m http.server -b 127.0.0.1 {port}", wait_for=f"port {port}")
        assert server.status == "matched"
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        assert b"sum(items)" in direct.open(f"http://127.0.0.1:{port}/prices.py").read()
        assert agent.press(side, "C-c").job == server.job

        assert agent.run(pane, f"{sys.executable} -q").status == "needs_input"
        assert agent.submit(pane, "import prices; prices.total([3, 4])").text == "7\n>>>"
        assert agent.press(pane, "C-d").result[0] == 0

        asking = agent.run(pane, f"{sys.executable} -c 'import getpass; print(len(getpass.getpass()))'")
        assert asking.status == "needs_secret"
        agent.submit(pane, "hunter2")
        assert agent("tmux_wait", job=asking.job).result == (0, "Password: \n7")

        assert agent.run(pane, ssh).status == "needs_input"
        assert agent.run(pane, "echo ${SSH_CONNECTION%% *}; (exit 4)").result == (4, "127.0.0.1")
