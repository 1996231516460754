"""`make bench`: what a 100-rule policy and its audit log add to a call."""

import json
import math

import anyio

from benchmarks.compare import medians
from benchmarks.private import OUR_SERVER, PrivateTmux, call, private_tmux
from tmux_mcp.cli.settings import Settings
from tmux_mcp.cli.state import build_guard
from tmux_mcp.model import Risk
from tmux_mcp.policy.model import Action

ROUNDS = 300


def hundred_rules() -> list[object]:
    """Every one applies to every call, and passes."""
    checks = [("regex", "^[a-z]+$|x{}"), ("neq", "prod{}"), ("contains", "o")]
    rules = [
        {"conditions": [{"path": "args.session_name", "op": op, "value": value.format(number)}]}
        for number in range(33)
        for op, value in checks
    ][:98]
    return [*rules, {"rate_limit": "1000000/hour"}, {"rate_limit": {"max": 1000000, "window": 60}}]


async def measure(tmux: PrivateTmux) -> None:
    tmux("new-session", "-d", "-s", "work")
    policy = tmux.home / "policy.json"
    policy.write_text(json.dumps({"*": {"rules": hundred_rules()}}))
    flags = ["--policy", str(policy), "--state-dir", str(tmux.home / "state")]

    settings = Settings(policy=str(policy), state_dir=str(tmux.home / "state"))
    guard = build_guard(settings, {})
    action = Action("tmux_capture_pane", Risk.READ, {"session_name": "work"}, ("work",), "%0")

    async def policy_alone() -> None:
        with guard.recording("bench", action.tool, {}) as entry:
            await guard.admit(entry, "bench", action, [], math.inf)

    async with tmux.client() as free, tmux.client(OUR_SERVER, *flags) as governed:
        without, under, alone = await medians(
            lambda: call(free, "tmux_capture_pane", session_name="work"),
            lambda: call(governed, "tmux_capture_pane", session_name="work"),
            policy_alone,
            rounds=ROUNDS,
        )
    print(f"\n| Work (medians of {ROUNDS}) | Time |\n|---|---|")
    print(f"| Deciding on 100 rules, charging two limits and writing the audit line | {alone:.2f} ms |")
    print(f"| A capture with no policy | {without:.2f} ms |")
    print(f"| A capture under that policy, which also resolves the pane first | {under:.2f} ms |")


if __name__ == "__main__":
    with private_tmux() as private:
        anyio.run(measure, private)
