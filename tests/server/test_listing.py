import json
import sys
from pathlib import Path

import mcp_types
import pytest

from tests.support.agent import in_process
from tests.support.node import node, package

RISKS = {
    ("read", "low"): "list_sessions list_panes capture_pane search wait read_output list_jobs screenshot",
    ("write", "medium"): "create_session create_window split_window select_pane",
    ("execute", "high"): "run_command send_text press_keys send_keys",
    ("destructive", "critical"): "kill_pane kill_session",
}


def test_every_tool_carries_its_risk(agent):
    expected = {f"tmux_{name}": risk for risk, names in RISKS.items() for name in names.split()}
    for tool in agent.tools():
        risk = tool.meta["tmux-mcp/risk"]
        assert (risk["category"], risk["severity"]) == expected.pop(tool.name)
        assert risk["reason"]
        assert tool.annotations.read_only_hint == (risk["category"] == "read")
        assert tool.annotations.destructive_hint == (risk["category"] in ("execute", "destructive"))
    assert not expected


def test_the_list_is_small_and_portable(agent):
    listing = json.dumps([tool.model_dump(by_alias=True, exclude_none=True) for tool in agent.tools()])
    assert len(listing) <= 16_000
    assert not [word for word in ("anyOf", "oneOf", "$ref", "null", "outputSchema") if word in listing]


def test_the_inspector_finds_nothing_in_strict_mode(tmux):
    server = [
        Path(sys.executable).with_name("tmux-mcp"),
        "-e",
        f"TMUX_MCP_SOCKET={tmux.socket}",
        "-e",
        "TMUX_MCP_TOOLSETS=all",
    ]
    options = "--method", "tools/list", "--strict", "--connect-timeout", "120000"
    done = node(package(".bin/mcp-inspector"), "--cli", *server, *options)
    assert (done.returncode, done.stderr) == (0, "")
    assert len(json.loads(done.stdout)["tools"]) == 41 + 6 + 69


@pytest.mark.parametrize(("client", "structured"), [("gemini-cli-mcp-client", {}), ("claude-code", None)])
def test_only_gemini_gets_the_object_that_it_insists_on(gate, pane, client, structured):
    with in_process(gate, client_info=mcp_types.Implementation(name=client, version="1")) as agent:
        result = agent.portal.call(agent.client.call_tool, "tmux_list_panes", {})
    assert (json.loads(result.content[0].text)[0]["pane_id"], result.structured_content) == (pane, structured)
