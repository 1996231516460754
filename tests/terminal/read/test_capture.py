import pytest

from tests.support.tmux import PROMPT, until

pytestmark = pytest.mark.also_over_ssh


def numbers(first, last):
    return "\n".join(map(str, range(first, last + 1)))


def test_capture_gives_the_screen_and_as_much_scrollback_as_asked(agent, tmux, pane):
    agent.run(pane, "seq 100")
    tmux.at_prompt(pane)
    assert agent("tmux_capture_pane", pane_id=pane).raw == f"{numbers(78, 100)}\n{PROMPT}"
    assert agent("tmux_capture_pane", session_name="work", lines=7).raw == f"{numbers(71, 100)}\n{PROMPT}"
    assert agent("tmux_capture_pane", pane_id=pane, lines=-1).raw.startswith(f"{PROMPT} seq 100\n1\n")


def test_capture_keeps_colours_only_if_asked(agent, pane):
    agent("tmux_capture_pane", pane_id=pane)
    agent.run(pane, r"printf '\e[31m%s\e[0m\n' red")
    assert "\x1b[31mred" in agent("tmux_capture_pane", pane_id=pane, ansi=True, only_new=True).raw
    assert "\x1b[31mred" in agent("tmux_capture_pane", pane_id=pane, ansi=True).raw
    assert "\x1b" not in agent("tmux_capture_pane", pane_id=pane).raw


@pytest.mark.parametrize("earlier", [0, 100, 1990, 3000])
def test_only_new(agent, tmux, pane, earlier):
    def new():
        return agent("tmux_capture_pane", pane_id=tmux.at_prompt(pane), only_new=True).raw

    agent.run(pane, f"seq {earlier}")
    assert new().endswith(PROMPT)
    assert new() == ""
    for _ in range(2):
        agent.run(pane, "seq 5001 5060")
        assert new() == f"{PROMPT} seq 5001 5060\n{numbers(5001, 5060)}\n{PROMPT}"
    agent.run(pane, "seq 10001 13000")
    assert new().startswith("[... earlier new lines have left the scrollback ...]\n11")
    agent.run(pane, "clear; echo fresh")
    assert new().endswith(f"fresh\n{PROMPT}")


def test_the_whole_output_can_be_paged_and_filtered(agent, pane):
    reply = agent.run(pane, "seq 100000")
    head, tail = reply.text.split(f"\n[... omitted_lines={reply.facts['omitted_lines']} ...]\n")
    shown = head.count("\n") + 1
    assert len(reply.text) <= 16_000
    assert (head, tail) == (
        numbers(1, shown),
        numbers(shown + int(reply.facts["omitted_lines"]) + 1, 100_000),
    )

    pages, start = [], 1
    while start:
        page = agent("tmux_read_output", job=reply.job, start_line=start)
        pages.append(page.text)
        start = int(page.facts.get("next_line", 0))
    assert "\n".join(pages) == numbers(1, 100_000)

    def read(**arguments):
        return agent("tmux_read_output", job=reply.job, **arguments)

    assert read(start_line=50_000, max_lines=2).text == "50000\n50001"
    assert read(start_line=100_001).text == ""
    assert read(pattern="54321").text == "54321:54321"
    assert read(pattern="^9{4,}$").text == "9999:9999\n99999:99999"
    assert read(pattern="^9", regex=False).facts["matches"] == "0"
    assert read(pattern="77", max_lines=1).facts["next_line"] == "177"


def test_one_huge_line(agent, pane):
    reply = agent.run(pane, "seq -s é 20000")
    whole = "é".join(map(str, range(1, 20_001)))
    head, tail = reply.text.split(f"\n[... omitted_chars={reply.facts['omitted_chars']} ...]\n")
    assert whole.startswith(head) and whole.endswith(tail)
    assert len(head) + int(reply.facts["omitted_chars"]) + len(tail) == len(whole)
    text, start = "", 1
    while start:
        page = agent("tmux_read_output", job=reply.job, start_char=start)
        text, start = text + page.text, int(page.facts.get("next_char", 0))
    assert text == whole


def test_search_covers_the_scrollback_of_all_panes(agent, tmux, pane):
    other = tmux.shell(session="other")
    agent.run(pane, "echo error-$((1+1)); seq 100")
    agent.run(other, "echo error-$((1+2))")
    assert sorted(agent("tmux_search", pattern=r"^error-\d", regex=True).json, key=lambda hit: hit["text"]) == [
        {"pane_id": pane, "line": 2, "text": "error-2"},
        {"pane_id": other, "line": 2, "text": "error-3"},
    ]
    assert agent("tmux_search", pattern="error-2", session_name="other").json == []
    assert agent("tmux_search", pattern=r"error-\d").json == []


def test_search_says_how_many_hits_it_left_out(agent, pane):
    agent.run(pane, "seq -f 'hit %g' 1500")
    reply = agent("tmux_search", pattern=r"^hit \d", regex=True)
    assert len(reply.raw) <= 16_000
    assert len(reply.json) + reply.json[-1]["omitted_lines"] == 1500


def test_output_outlives_its_pane(agent, tmux, pane):
    job = agent.run(pane, "echo kept; sleep 99", wait_for="kept").job
    agent("tmux_kill_pane", pane_id=pane)
    until(lambda: agent("tmux_read_output", job=job).status == "pane_exited")
    reply = agent("tmux_read_output", job=job)
    assert (reply.text, "lost" in reply.facts) == ("kept", False)
