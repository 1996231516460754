"""The variables of the panes that an agent makes, other than its own."""

import pytest

from tests.support.agent import over_stdio


@pytest.mark.parametrize("started_by_us", [True, False])
def test_they_have_the_server_s_variables_in_a_tmux_that_it_started(tmux, started_by_us):
    if not started_by_us:
        tmux.shell()
    with over_stdio(*tmux.flags, "--toolsets", "core,fleet", env={"API_KEY": "a b#c"}) as agent:
        first = agent("tmux_create_session", session_name="made").json["pane_id"]
        window = agent("tmux_create_window", session_name="made").json["pane_id"]
        split = agent("tmux_split_window", pane_id=first).json["pane_id"]
        launched = agent("tmux_launch", session_name="fleet", panes=[{"command": "true"}] * 2).json
        made = [first, window, split, *(each["pane_id"] for each in launched)]
        theirs = [tmux.shell(), tmux("new-window", "-dP", "-F", "#{pane_id}", "-t", "made:")]
        seen = [agent.run(pane, 'echo "$API_KEY"').text for pane in (*made, *theirs)]
    assert seen == ["a b#c" * started_by_us] * len(made) + ["", ""]


@pytest.mark.also_over_ssh
def test_a_bare_path_does_not_replace_the_person_s(serve_in, tmux, pane):
    theirs = "/their/bin:/usr/bin:/bin"
    tmux("set-environment", "-g", "PATH", theirs)
    agent = serve_in("shop", "--toolsets", "core,layout", PATH="/usr/bin:/bin")
    made = [
        agent("tmux_create_session", session_name="made").json["pane_id"],
        agent("tmux_create_window", session_name="work").json["pane_id"],
        agent("tmux_split_window", pane_id=pane).json["pane_id"],
        agent("tmux_respawn_pane", pane_id=pane) and pane,
    ]
    assert [agent.run(each, "echo $PATH").text for each in made] == [theirs] * 4
