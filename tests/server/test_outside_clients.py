"""The official TypeScript SDK, and the conformance suite."""

import json
from contextlib import ExitStack
from pathlib import Path

import pytest

from tests.support.node import TOOLS, node, package
from tests.support.served import ALICE, SERVER, serving
from tests.support.token_proxy import adding_token

CLIENT = Path(__file__).parents[1] / "support/typescript_client.mjs"
# docs/remote.md says why the others do not apply.
SCENARIOS = [
    "server-initialize",
    "ping",
    "tools-list",
    "tools-call-error",
    "resources-list",
    "prompts-list",
    "server-sse-multiple-streams",
    "dns-rebinding-protection",
]


@pytest.mark.parametrize("transport", ["stdio", "http"])
def test_the_typescript_client(tmux, pane, home, audited, transport):
    package("@modelcontextprotocol/sdk")
    (home / "p.yaml").write_text("categories: {execute: {rules: [{action: require_approval}]}}")
    flags = [*tmux.flags, "--policy", home / "p.yaml", "--state-dir", home / "state"]
    with ExitStack() as stack:
        server = [stack.enter_context(serving(*flags)).url] if transport == "http" else [*SERVER, *flags]
        done = node(CLIENT, TOOLS, pane, *server, TOKEN=ALICE)
        assert (done.returncode, done.stderr) == (0, "")
    seen = json.loads(done.stdout)
    risks = {tool["name"]: tool["_meta"]["tmux-mcp/risk"]["category"] for tool in seen["tools"]}
    assert risks["tmux_run_command"] == "execute"
    assert ["echo é; false" in question for question in seen["questions"]] == [True]
    assert (
        seen["run"]["content"][0]["text"]
        == f"status=finished exit_code=1 pane={pane} job=1 class=read cwd={tmux.home}\né"
    )
    assert seen["failure"]["isError"] and "not found" in seen["failure"]["content"][0]["text"]
    assert seen["picture"]["content"][0]["mimeType"] == "image/png"
    assert "é" in seen["screen"]["contents"][0]["text"]
    assert pane in seen["prompt"]["messages"][0]["content"]["text"]
    assert seen["progress"]["message"] == "Waiting for 2 s" and "seen enough" in seen["cancelled"]
    assert {line["client"] for line in audited()} == {"alice" if transport == "http" else "typescript"}


def test_the_conformance_scenarios_that_apply(tmux, home):
    suite = package(".bin/conformance")
    with serving(*tmux.flags) as served, adding_token(served.url, ALICE) as url:
        node(suite, "server", "--url", url, "--output-dir", home / "results")
    for scenario in SCENARIOS:
        (results,) = home.glob(f"results/server-{scenario}-2*/checks.json")
        checks = json.loads(results.read_text())
        assert {check["status"] for check in checks} - {"INFO"} == {"SUCCESS"}, checks
