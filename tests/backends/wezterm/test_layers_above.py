"""What was written for tmux's stream works by polling WezTerm."""

from dataclasses import replace

import pytest

from tests.support.tmux import PROMPT
from tmux_mcp.errors import Denied, Refused
from tmux_mcp.model import Status, Target
from tmux_mcp.store.scratch import Scratch
from tmux_mcp.terminal.input.send import key_strokes, text_strokes, type_and_answer, type_only
from tmux_mcp.terminal.output.spool import Spool
from tmux_mcp.terminal.run.command import run_command
from tmux_mcp.terminal.terminal import Terminal

pytestmark = pytest.mark.anyio

FIRST = Target("%0")


@pytest.fixture
async def term(backend, home):
    scratch = Scratch()
    terminal = Terminal(backend, scratch, Spool(scratch), lambda: home / "state", {})
    yield terminal
    await terminal.close()


async def test_commands_give_their_output_and_exit_code(term):
    for command, code, text in (
        ("echo one; (exit 3)", 3, "one"),
        ("seq 150", 0, "\n".join(map(str, range(1, 151)))),
        ("echo again", 0, "again"),
    ):
        report = await run_command(term, FIRST, command, 60, None)
        assert (report.facts["exit_code"], report.text.strip()) == (code, text)


async def test_a_command_runs_once_the_scrollback_is_full(term, wezterm):
    wezterm.type("%0", "seq 5000")
    wezterm.shows("%0", f"5000\n{PROMPT}")
    report = await run_command(term, FIRST, "seq 60", 60, None)
    assert (report.facts["exit_code"], report.text.split()) == (0, list(map(str, range(1, 61))))


async def test_a_command_runs_in_a_pane_just_made(term, backend):
    pane = await backend.desk.split(await backend.pane("%0"), "right", None)
    assert (await run_command(term, Target(pane.id), "echo $WEZTERM_PANE", 60, None)).text.strip() == pane.id[1:]


async def test_a_command_runs_in_another_domain(term, stand_in):
    stand_in.tmux("set", "-p", "-t", "%0", "@tty", "none")
    report = await run_command(term, FIRST, "echo far; false", 60, None)
    assert (report.facts["exit_code"], report.text.strip()) == (1, "far")


async def test_a_half_typed_line_is_left_alone(term, wezterm):
    await type_only(term, FIRST, text_strokes("echo mine", enter=False))
    wezterm.shows("%0", "echo mine")
    with pytest.raises(Refused, match="half-typed"):
        await run_command(term, FIRST, "true", 60, None)


async def test_a_question_is_seen_and_answered(term):
    asked = await run_command(term, FIRST, "read -p 'Name: ' name; echo hi $name", 60, None)
    assert asked.facts["status"] is Status.NEEDS_INPUT
    assert "hi you" in (await type_and_answer(term, FIRST, text_strokes("you", enter=True), 60, None)).text


async def test_a_line_typed_in_pieces_or_recalled_is_vetted_whole(term, wezterm, home):
    def vet(submissions):
        if any("touch forbidden" in each.text for each in submissions):
            raise Denied("no")

    vetted = replace(term, vet=vet)
    await type_only(vetted, FIRST, text_strokes("touch forb", enter=False))
    with pytest.raises(Denied):
        await type_only(vetted, FIRST, text_strokes("idden", enter=True))
    wezterm.type("%0", "\x15history -s 'touch forbidden'; echo ke''pt")
    wezterm.shows("%0", f"kept\n{PROMPT}")
    with pytest.raises(Denied):
        await type_only(replace(vetted, watches={}), FIRST, key_strokes(["Up", "Enter"]))
    assert not (home / "forbidden").exists()
