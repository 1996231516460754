"""The Claude Desktop bundle, checked by mcpb and started as its manifest says."""

import hashlib
import json
import os
import sys
import zipfile

import pytest

from tests.support.agent import over_stdio
from tests.support.needs import require
from tests.test_installed import CHECKOUT, REAL_ENVIRONMENT, UV, run
from tmux_mcp import __version__


def build(folder):
    return run(CHECKOUT / "scripts/make-bundle", folder), folder / f"tmux-mcp-{__version__}.mcpb"


def test_mcpb_accepts_it_and_it_is_reproducible(home, monkeypatch):
    monkeypatch.setenv("GITHUB_REPOSITORY", "example/tmux-mcp")
    require((CHECKOUT / ".tools/node_modules/.bin/mcpb").exists(), "mcpb")
    said, bundle = build(home / "first")
    assert "validation passes" in said
    assert bundle.read_bytes() == build(home / "second")[1].read_bytes()
    listed = json.loads(bundle.with_name("server.json").read_text())
    assert (listed["name"], listed["version"]) == ("io.github.example/tmux-mcp", __version__)
    assert listed["packages"][0]["fileSha256"] == hashlib.sha256(bundle.read_bytes()).hexdigest()


@pytest.mark.timeout(600)
def test_it_serves(home, tmux):
    folder = home / "Claude Extensions"
    with zipfile.ZipFile(build(home)[1]) as archive:
        archive.extractall(folder)
    manifest = (folder / "manifest.json").read_text()
    # The ssh field stays unfilled, as some hosts leave an empty one.
    chosen = {"policy": "careful", "toolsets": "core", "socket": tmux.socket, "tmux": ""}
    for name, value in {"__dirname": str(folder), **{f"user_config.{k}": v for k, v in chosen.items()}}.items():
        manifest = manifest.replace(f"${{{name}}}", value)
    start = json.loads(manifest)["server"]["mcp_config"]
    assert start["command"] == "uv"

    run(UV, "sync", "--python", sys.executable, cwd=folder, env=REAL_ENVIRONMENT)
    assert not (folder / ".venv/bin/pytest").exists()
    with over_stdio(*start["args"], command=[str(UV)], env=start["env"] | {"UV_NO_SYNC": "1"}) as agent:
        reply = agent("tmux_run_command", command='echo "$PWD" "[$VIRTUAL_ENV]"')
        assert (reply.result, reply.facts["class"]) == ((0, f"{os.environ['HOME']} []"), "read")
        assert "tmux_screenshot" in [tool.name for tool in agent.tools()]
    assert tmux.sessions() == ["agent"]
