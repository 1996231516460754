"""`make guards`: the proxy between the SDK's client and real servers."""

import os
import shutil
import sys

import pytest
from mcp.shared.exceptions import MCPError

from tests.policy.test_approvals import accepting
from tests.support.agent import over_stdio
from tests.support.needs import require, shared_data
from tests.support.node import TOOLS
from tests.support.upstream import TOKEN


@pytest.fixture
def proxied(home):
    def connect(policy, *command, **options):
        return over_stdio(
            "proxy", "--policy", str(policy), "--state-dir", str(home / "state"), "--", *command, **options
        )

    return connect


@pytest.fixture
def filesystem(home):
    script = TOOLS / "upstream/node_modules/@modelcontextprotocol/server-filesystem/dist/index.js"
    require(script.exists(), "server-filesystem")
    (home / "files").mkdir()
    (home / "files/env").write_text(f"key {TOKEN}")
    (home / "files/dot.png").write_bytes(bytes(range(256)) * 4000)
    return shutil.which("node", path=f"{TOOLS}/node/bin:{os.environ['PATH']}"), str(script), str(home / "files")


def test_before_the_filesystem_server_with_intercepts_file(proxied, filesystem, home, audited):
    def seen(agent):
        picture = agent.portal.call(agent.client.call_tool, "read_media_file", {"path": f"{home}/files/dot.png"})
        return agent.tools(), picture, agent.error("read_text_file", path=f"{home}/policy")

    with (
        over_stdio(command=filesystem) as direct,
        proxied(shared_data("policies/intercept/servers/filesystem.yaml"), *filesystem, mode="auto") as agent,
    ):
        assert seen(agent) == seen(direct)
    assert [line["outcome"] for line in audited()] == ["ok", "error"]


def test_before_the_filesystem_server_with_a_starting_policy(proxied, filesystem, home, cli):
    cli("policy", "init", "policy.yaml", "--", *filesystem)
    asked, callback = accepting("no", None)
    write = {"path": f"{home}/files/new", "content": "x"}
    with proxied("policy.yaml", *filesystem, elicitation_callback=callback) as agent:
        read = agent.portal.call(agent.client.call_tool, "read_text_file", {"path": f"{home}/files/env"})
        assert (read.content[0].text, read.structured_content) == ("key [REDACTED]", {"content": "key [REDACTED]"})
        assert "declined" in agent.denial("write_file", **write) and not (home / "files/new").exists()
        agent("write_file", **write)
    assert ((home / "files/new").read_text(), len(asked)) == ("x", 2)


@pytest.mark.parametrize("mode", ["legacy", "auto"])
def test_before_libtmux_mcp(proxied, tmux, pane, home, cli, mode):
    peer = next(TOOLS.glob("*/bin/libtmux-mcp"), None)
    require(peer, "libtmux-mcp")
    quiet = {"LIBTMUX_SOCKET_PATH": tmux.socket, "FASTMCP_CHECK_FOR_UPDATES": "off", "FASTMCP_LOG_LEVEL": "ERROR"}
    command = ("env", *map("=".join, quiet.items()), str(peer))
    cli("policy", "init", "policy.yaml", "--", *command)
    (home / "build").mkdir()
    asked, callback = accepting("no", None)
    with proxied("policy.yaml", *command, mode=mode, elicitation_callback=callback) as agent:
        assert len(agent.tools()) > 40
        agent("send_keys", pane_id=pane, keys=f"echo {TOKEN} seen$?")
        tmux.shows(pane, "seen0")
        assert "[REDACTED] seen0" in agent("capture_pane", pane_id=pane).raw
        batch = [{"pane_id": pane, "keys": "rm -r build"}]
        assert "declined" in agent.denial("send_keys_batch", operations=batch) and (home / "build").exists()
        agent("run_command", pane_id=pane, command="rm -r build")
    assert ((home / "build").exists(), len(asked)) == (False, 2)


@pytest.mark.parametrize("mode", ["legacy", "auto"])
def test_before_a_server_that_asks_too(proxied, tmux, pane, home, mode):
    """Each of the two asks once, and the call counts once."""
    (home / "policy.yaml").write_text(
        "{commands: {destructive: require_approval}, upstream: {tmux_run_command: {shell: command}},"
        " categories: {execute: {rules: [{rate_limit: {max: 2, window: 600}}]}, read: {rules: [{action: deny}]}}}"
    )
    ours = (sys.executable, "-m", "tmux_mcp", *tmux.flags, "--policy", "careful", "--state-dir", str(home / "inner"))
    asked, callback = accepting(None, None)
    progress = []

    async def note(*report):
        progress.append(report)

    with proxied("policy.yaml", *ours, mode=mode, elicitation_callback=callback) as agent:
        agent.tools()
        assert (agent.run(pane, "rm -rf build").result, len(asked)) == ((0, ""), 2)
        slow = agent.begin("tmux_run_command", on_progress=note, pane_id=pane, command="sleep 3")
        assert slow.result().result == (0, "") and progress
        assert "Rate limit" in agent.denial("tmux_run_command", pane_id=pane, command="true")
        with pytest.raises(MCPError, match="POLICY DENIED"):
            agent.read(agent.resource_uris(pane_id=pane, session_name="work", job=1)[0])
