"""Under `careful`, an agent closes its own idle panes without a question."""

from tests.support.tmux import until


def test_only_an_own_pane_with_nothing_to_lose_is_closed_unasked(governed, tmux, pane):
    agent, other = governed("careful"), governed("careful")
    own = agent("tmux_run_command", command="sleep 99 &").facts["pane"]
    asks = lambda who, target: "needs approval" in who.denial("tmux_kill_pane", pane_id=target)  # noqa: E731
    assert asks(agent, pane) and asks(agent, own)

    tmux.type(own, "kill %1; wait; echo ended$?")
    tmux.shows(own, "ended0")
    tmux.type(tmux.at_prompt(own), "half a line", enter=False)
    tmux.shows(own, "half a line")
    assert asks(agent, own)

    tmux("send-keys", "-t", own, "C-u")
    until(lambda: "half a line" not in tmux.screen(own))
    assert asks(other, own)
    assert "own_idle_pane" in agent.error("tmux_kill_pane", pane_id=pane, own_idle_pane=True)
    agent("tmux_kill_pane", pane_id=own)
    assert tmux.sessions() == ["work"]
