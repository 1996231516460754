"""The names, arguments and risks are a promise. After adding to them, run with UPDATE_SNAPSHOT=1."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.agent import in_process
from tests.support.needs import shared_data
from tmux_mcp.cli.build import build_gate
from tmux_mcp.cli.settings import Settings

SNAPSHOT = Path(__file__).with_name("names.jsonl")


def listed(tmux, terminal, toolsets):
    with in_process(build_gate(Settings(socket=tmux.socket, terminal=terminal, toolsets=toolsets))) as agent:
        return {tool.name: tool for tool in agent.tools()}


def shape(schema):
    if not isinstance(schema, dict):
        return schema
    return {key: shape(value) for key, value in schema.items() if key != "description"}


def test_the_snapshot(tmux):
    lines = [
        json.dumps([name, tool.meta["tmux-mcp/risk"]["category"], shape(tool.input_schema)], sort_keys=True)
        for name, tool in sorted(listed(tmux, "cmux", "all").items())
    ]
    if os.environ.get("UPDATE_SNAPSHOT"):
        SNAPSHOT.write_text("\n".join(lines) + "\n")
    assert lines == SNAPSHOT.read_text().splitlines()
    assert not re.search(r"anyOf|oneOf|\$ref|null", "".join(lines))


@pytest.mark.parametrize(("terminal", "count"), [("tmux", 69), ("wezterm", 51), ("cmux", 82)])
def test_a_terminal_lists_what_it_can_do(tmux, terminal, count):
    assert (len(listed(tmux, terminal, "cmux")), len(listed(tmux, terminal, "wezterm"))) == (count, 6)
    assert len(listed(tmux, terminal, None)) == 18 + {"tmux": 0, "wezterm": 6, "cmux": 82}[terminal]


def test_the_catalogues_rating_is_kept_beside_ours(tmux):
    risk = listed(tmux, "tmux", "wezterm")["write_to_terminal"].meta["tmux-mcp/risk"]
    assert (risk["category"], risk["catalogue"]) == ("execute", {"category": "write", "severity": "medium"})


def test_every_tool_and_argument_of_the_contract_is_there(tmux):
    table = shared_data("../reference/cmux.md").read_text().partition("## The 82 tools")[2].partition("\n## ")[0]
    tools = listed(tmux, "cmux", "cmux")
    for name, arguments in re.findall(r"(?m)^\| `(\w+)`\S* \|([^|]*)\|", table):
        arguments = re.sub(r"\([^)]*\)", "", arguments).replace("W", "`workspace`").replace("S", "`surface`")
        schema = tools.pop(f"cmux_{name}").input_schema
        assert set(schema["properties"]) == set(re.findall(r"`(\w+)`", arguments)), name
        assert set(schema.get("required", ())) == set(re.findall(r"`(\w+)`\*", arguments)), name
    assert not tools


def test_they_are_not_imported_when_off():
    script = "import sys; from tmux_mcp.cli.build import *; build_gate(Settings()); print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert [name for name in modules if re.search("wezterm|cmux|window_manager|windows.tree", name)] == []
