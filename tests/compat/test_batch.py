import json

import mcp_types
import pytest

from tests.support.tmux import PROMPT


@pytest.fixture
def terminal():
    return "tmux"


def step(tool, **params):
    return {"tool": tool, "params": params}


def test_a_step_uses_the_results_before_it(client):
    steps = [
        step("launch_grid", rows=1, cols=2) | {"label": "grid"},
        step("cmux_send_submit_some", surface_refs="$steps[0].surfaces", text="echo of$steps[0].total"),
        step("orchestrate", assignments=[{"surface": "$steps[0].surfaces[1]", "text": "echo $steps[1].sent_to-sent"}]),
    ]
    reply = client("batch", steps=json.dumps(steps)).json
    assert (reply["completed"], reply["total"], reply["results"][0]["label"]) == (3, 3, "grid")
    first, second = reply["results"][0]["result"]["surfaces"]
    client.shows(first, "\nof2")
    client.shows(second, "\n2-sent")


@pytest.mark.parametrize("value", ["$steps[0].nothing", "$steps[0].caller", "$steps[1]", "$steps[7].surface"])
def test_a_missing_value_never_means_the_active_pane(client, value):
    steps = [step("identify"), step("send", surface=value, text="x"), step("list_workspaces")]
    stopped = json.loads(client.error("batch", steps=steps))
    assert (stopped["completed"], len(stopped["results"]), value in stopped["results"][1]["error"]) == (1, 2, True)
    assert client("batch", steps=steps, continue_on_error=True).json["completed"] == 2
    assert client.screen(client.surface) == PROMPT


@pytest.mark.parametrize("tool", ["batch", "cmux_close_all", "respawn_pane", "tmux_run_command", "no_such_tool"])
def test_what_cannot_be_a_step_stops_the_batch_before_it_starts(client, tool):
    assert "cannot be a step" in client.error("batch", steps=[step("send", text="x"), step(tool)])
    assert client.screen(client.surface) == PROMPT


def test_each_step_passes_the_gate_once_it_is_filled_in(client, audited):
    client("rename_workspace", title="rm -rf keep")
    agent = client.connect(
        "commands: {destructive: deny}\ncmux_broadcast: {rules: [{rate_limit: {max: 1, window: 60}}]}"
    )
    steps = [
        step("list_workspaces"),
        step("broadcast", text="$steps[0].workspaces[0].title"),
        *[step("broadcast", text="true")] * 2,
    ]
    results = agent("cmux_batch", steps=steps, continue_on_error=True).json["results"]
    assert ["commands.destructive" in results[1]["error"], "Rate limit" in results[3]["error"]] == [True, True]
    assert [(line["tool"], line["outcome"]) for line in audited()] == [
        ("cmux_list_workspaces", "ok"),
        *(("cmux_broadcast", outcome) for outcome in ("denied", "ok", "denied")),
        ("cmux_batch", "ok"),
    ]
    assert audited()[-1]["arguments"]["steps"] == "[withheld]"


@pytest.mark.parametrize(("mode", "completed"), [("legacy", 2), ("auto", 1)])
def test_approval_never_repeats_an_earlier_step(client, mode, completed):
    async def approve(context, params):
        return mcp_types.ElicitResult(action="accept", content={"approve": True})

    agent = client.connect("cmux_log: {rules: [{action: require_approval}]}", mode=mode, elicitation_callback=approve)
    reply = agent.attempt("cmux_batch", steps=[step("new_workspace"), step("log", message="x")]).json
    assert (reply["completed"], len(client.workspaces())) == (completed, 2)


def test_params_that_are_nested_too_deeply_fail_their_step(client):
    params = '{"text": ' + "[" * 600 + "]" * 600 + "}"
    # How deep is too deep depends on the Python, and what is not too deep is still no text.
    error = client.error("batch", steps=[{"tool": "send", "params": params}])
    assert "nested too deeply" in error or "valid string" in error
