import pytest


@pytest.mark.parametrize("pager", ["less -FRX", "less -F"])
def test_a_pager_that_quits_by_itself_is_waited_for(agent, pane, pager):
    assert agent.run(pane, f"{{ echo first; sleep 0.7; echo short; }} | {pager}").result == (0, "first\nshort")


@pytest.mark.parametrize("pager", ["less -FRX", "less"])
def test_a_slow_pager_is_fullscreen_once_it_has_a_page(agent, pane, pager):
    reply = agent.run(pane, f"{{ sleep 0.6; seq 100; }} | {pager}")
    assert (reply.status, "\n20\n" in reply.text) == ("fullscreen", True)
