"""`install` run by uvx, whose environment is in a cache."""

import json
import os
import shutil
import sys
from pathlib import Path

import pytest

from tests.support.agent import over_stdio
from tests.test_installed import CHECKOUT, REAL_ENVIRONMENT, UV, run
from tmux_mcp.cli.clients.launcher import BARE_PATH


@pytest.fixture(scope="module")
def cache(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


@pytest.fixture(params=["folder", "wheel", "git"])
def source(request, tmp_path, cache):
    copy = tmp_path / "my source"
    shutil.copytree(CHECKOUT / "tmux_mcp", copy / "tmux_mcp", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(CHECKOUT / name, copy)
    if request.param == "wheel":
        run(UV, "build", "--wheel", "--python", sys.executable, "--cache-dir", cache, cwd=copy, env=REAL_ENVIRONMENT)
        return next(copy.glob("dist/*.whl")).as_uri()
    if request.param == "folder":
        return copy.as_uri()
    copy = copy.rename(tmp_path / "repository")
    for step in ("init", "add .", "-c user.name=test -c user.email=test@example.invalid commit -m Copy"):
        run("git", *step.split(), cwd=copy)
    return f"git+{copy.as_uri()}"


@pytest.mark.timeout(600)
def test_the_entry_needs_no_cache_source_or_network(source, cache, tmux, pane, home):
    # uv gets the person's index settings, and what it starts gets the scratch folders.
    for_uv = {"UV_CACHE_DIR": str(cache), "UV_TOOL_DIR": str(home / "tools")}
    uvx = [UV, "tool", "run", "--python", sys.executable, "--from", f"tmux-mcp[redis] @ {source}"]
    scratch = [f"{name}={os.environ[name]}" for name in ("HOME", "TMPDIR", "TMUX_TMPDIR")] + [
        f"XDG_DATA_HOME={home}/data"
    ]
    install = [*uvx, "env", *scratch, "tmux-mcp", "install", "cursor", *tmux.flags]
    run(*install, env=REAL_ENVIRONMENT | for_uv)
    assert "up to date" in run(*install, env=REAL_ENVIRONMENT | for_uv)

    written = (home / ".cursor/mcp.json").read_text()
    entry = json.loads(written)["mcpServers"]["tmux"]
    assert str(cache) not in written
    shutil.rmtree(source.removeprefix("git+").removeprefix("file://").replace("%20", " "), ignore_errors=True)
    run(UV, "cache", "clean", env=os.environ | for_uv)
    assert not list(cache.glob("**/bin/tmux-mcp"))
    bare = {"HOME": str(home), "PATH": BARE_PATH, "UV_OFFLINE": "1"} | entry.get("env", {})
    run(Path(entry["command"]).resolve().with_name("python"), "-c", "import redis")
    with over_stdio(*entry["args"], command=[entry["command"]], env=bare) as agent:
        assert agent.run(pane, "echo alive").result == (0, "alive")
