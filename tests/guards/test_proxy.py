"""The proxy, line by line, before a stand-in. real_servers.py has real clients and servers."""

import itertools
import json
import os
import signal
import subprocess
import sys
from contextlib import ExitStack

import pytest

from tests.policy.test_approvals import request_id
from tests.support import upstream
from tests.support.tmux import until

STAND_IN = (sys.executable, "-S", upstream.__file__)
POLICY = """
upstream:
  echo: {category: read}
  wipe_disk: {category: destructive}
  send_keys: {shell: [keys, steps.run]}
hide: [wipe_disk]
commands: {destructive: require_approval, rules: [{match: git push, action: deny}]}
tools:
  send_keys: {deny_if: [{conditions: [{path: args.amount, op: gt, value: 10}], on_deny: Too much}]}
categories:
  read: {rules: [{rate_limit: {max: 3, window: 600}}]}
redact: true
"""


class Wire:
    def __init__(self, process):
        self.process, self._ids = process, itertools.count(1)

    def write(self, line):
        print(line, file=self.process.stdin, flush=True)

    def send(self, **fields):
        self.write(json.dumps({"jsonrpc": "2.0", **fields}))

    def read(self):
        return json.loads(self.process.stdout.readline())

    def ask(self, method, **params):
        self.send(id=next(self._ids), method=method, params=params)
        return self.read()

    def call(self, name, **arguments):
        return self.ask("tools/call", name=name, arguments=arguments)["result"]["content"][0]["text"]


@pytest.fixture
def proxy(home):
    with ExitStack() as stack:

        def start(*options, policy=POLICY, command=STAND_IN):
            (home / "policy.yaml").write_text(policy)
            ours = [sys.executable, "-m", "tmux_mcp", "proxy", "--policy", "policy.yaml", "--state-dir", "state"]
            pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
            return Wire(stack.enter_context(subprocess.Popen([*ours, *options, "--", *command], text=True, **pipes)))

        yield start


def is_gone(home):
    """Whether the upstream's group has no live process."""
    group = (home / "heard").read_text().split()[0]
    listed = subprocess.run(["ps", "-Ao", "pgid=,stat="], capture_output=True, text=True).stdout
    return not [row for row in map(str.split, listed.splitlines()) if row[0] == group and row[1][0] != "Z"]


def test_each_part_of_the_policy_applies(proxy, home, cli, audited):
    wire = proxy()
    wire.ask("initialize", clientInfo={"name": "tester"}, capabilities={})
    first = wire.ask("tools/list")["result"]
    assert [tool["name"] for tool in first["tools"]] == ["echo"]
    assert len(wire.ask("tools/list", cursor=first["nextCursor"])["result"]["tools"]) == 3

    assert "hidden" in wire.call("wipe_disk")
    for arguments in ({"keys": "cd x; git push"}, {"keys": ["git", "push"]}, {"steps": '[{"run": "git push"}]'}):
        assert "matches `git push`" in wire.call("send_keys", **arguments)
    assert "Too much" in wire.call("send_keys", amount="50")
    assert "Only a person" in wire.call("send_keys", keys="tmux-mcp approve 1")
    denial = wire.call("send_keys", keys="rm -rf build")
    assert "tools/call" not in (home / "heard").read_text()
    cli("approve", request_id(denial))
    assert json.loads(wire.call("send_keys", keys="rm -rf build")) == {"keys": "rm -rf build"}

    assert wire.ask("tools/call", name="get_picture")["result"] == {
        "content": [upstream.PICTURE, {"type": "text", "text": "[REDACTED]"}],
        "structuredContent": {"password": "[REDACTED]", "n": 1},
    }
    assert wire.ask("resources/read", uri="a:b")["result"]["contents"][0]["text"] == "[REDACTED]"
    assert wire.ask("prompts/get", name="p")["result"] == {}
    wire.call("echo", db_password="two words")
    assert "Rate limit" in wire.call("echo")
    assert "Rate limit" in wire.ask("resources/read", uri="a:b")["error"]["message"]

    lines = audited()
    assert [line["outcome"] for line in lines] == ["denied"] * 7 + ["ok"] * 5 + ["denied"] * 2
    assert (lines[11]["client"], lines[11]["arguments"]) == ("tester", {"db_password": "[withheld]"})

    (home / "policy.yaml").write_text("{default: deny, upstream: {send_keys: {shell: key}}, tools: {send_keys: {}}}")
    assert wire.read()["method"] == "notifications/tools/list_changed"
    assert "not permitted" in wire.call("echo")
    assert "names 'key'" in wire.call("send_keys", keys="ls")


def test_the_rest_passes_unchanged_both_ways(proxy, home, audited):
    wire = proxy()
    wire.ask("initialize", capabilities={"elicitation": {}})
    wire.write(upstream.ODD_LINE)
    wire.send(id="a", method="tools/call", params={"name": "ask"})
    assert wire.process.stdout.readline() == upstream.ODD_LINE + "\n"
    assert wire.read()["params"] == {"message": "Which?"}
    wire.send(id=1, result={"action": "decline"})
    assert "decline" in wire.read()["result"]["content"][0]["text"]
    assert upstream.ODD_LINE in (home / "heard").read_text()

    form = wire.ask("tools/call", name="send_keys", arguments={"keys": "rm -rf build"})
    wire.send(id=form["id"], result={"action": "accept", "content": {"scope": "session"}})
    assert wire.read()["result"]["content"][0]["text"] == wire.call("send_keys", keys="rm -rf build")

    wire.send(id="b", method="tools/call", params={"name": "hang"})
    until(lambda: "hang" in (home / "heard").read_text())
    wire.send(method="notifications/cancelled", params={"requestId": "b"})
    until(lambda: audited()[-1]["outcome"] == "cancelled" and "cancelled" in (home / "heard").read_text())

    hidden_call = '"method": "tools/call", "params": {"name": "wipe_disk"}'
    for line in ("{", f"{{{hidden_call}}}", f'{{"id": 9, {hidden_call}, "method": "ping"}}'):
        wire.write(line)
        assert "error" in wire.read()
    wire.write(f'[{{"id": 9, {hidden_call}}}]')
    assert wire.read()["result"]["isError"]
    wire.process.stdin.close()
    assert (wire.process.wait(), is_gone(home)) == (0, True)
    assert "wipe_disk" not in (home / "heard").read_text()


def test_a_call_that_hangs_or_kills_the_upstream_gets_its_cause(proxy, home):
    wire = proxy("--timeout", "1")
    wire.ask("initialize")
    assert "no answer or progress in 1 s" in wire.call("hang")
    assert "exited with status 3" in wire.call("die")
    assert (wire.process.wait(), is_gone(home)) == (1, True)


@pytest.mark.parametrize("ending", [None, signal.SIGKILL])
def test_an_upstream_that_never_answers_is_not_left_running(proxy, home, ending):
    wire = proxy("--timeout", "0.2", command=("sh", "-c", "echo $$ >heard; sleep 99; :"))
    until(lambda: (home / "heard").exists() and (home / "heard").read_text())
    if ending:
        until(lambda: wire.write("{") or wire.read())  # it is serving
        os.kill(wire.process.pid, ending)
    else:
        assert "has not answered in 0.2 s" in wire.ask("initialize")["error"]["message"]
    until(lambda: is_gone(home))


def test_what_cannot_work_is_refused_at_the_start(cli, home):
    (home / "sessions.yaml").write_text("sessions: {deny: [prod]}")
    assert "sees no panes" in cli("proxy", "-c", "sessions.yaml", "--", *STAND_IN).stderr
    assert "Give --policy" in cli("proxy", "--", *STAND_IN).stderr
    assert "no-such-server, cannot be started" in cli("proxy", "-c", "careful", "--", "no-such-server").stderr
    assert "exited with status 1" in cli("record", "--", "false").stderr
    assert not (home / "heard").exists()


def test_a_record_and_a_starting_policy_for_another_server(cli, home):
    record = json.loads(cli("record", "--json", "--", *STAND_IN).stdout)
    assert (record["identity"]["name"], record["riskGrade"]) == ("stand-in", "F")
    assert [(tool["category"], tool["suggested"]) for tool in record["tools"]] == [
        (category, True) for category in ("execute", "destructive", "execute", "read", "execute")
    ]
    cli("policy", "init", "new.yaml", "--", *STAND_IN)
    assert "send_keys: {category: execute, shell: [keys]}  # Suggested" in (home / "new.yaml").read_text()
    assert cli("policy", "validate", "new.yaml", "--", *STAND_IN).output.startswith("new.yaml is valid")
    assert "Suggested" not in cli("record", "-c", "new.yaml", "--", *STAND_IN).stdout
    assert "tools/call" not in (home / "heard").read_text()
