"""Running, typing, the policy's foresight and the launchers, on polled text and under the app's rate limit."""

import shutil
import time
from dataclasses import replace

import pytest

from tests.support.needs import require
from tmux_mcp.backends.cmux.backend import CmuxBackend
from tmux_mcp.errors import Denied, Refused
from tmux_mcp.model import Target
from tmux_mcp.store.scratch import Scratch
from tmux_mcp.terminal.fleet.grids import Grid, launch_grids
from tmux_mcp.terminal.fleet.launching import Launch
from tmux_mcp.terminal.input.send import key_strokes, text_strokes, type_and_answer, type_only
from tmux_mcp.terminal.output.spool import Spool
from tmux_mcp.terminal.run.command import run_command
from tmux_mcp.terminal.terminal import Terminal

pytestmark = pytest.mark.anyio

with_and_without_ttys = pytest.mark.parametrize("reports_ttys", [True, False])


@pytest.fixture
def reports_ttys():
    return True


@pytest.fixture
def cmux(start, reports_ttys):
    return start(refill_seconds=0.1, reports_ttys=reports_ttys)


@pytest.fixture
async def term(cmux, home):
    scratch = Scratch()
    terminal = Terminal(CmuxBackend(cmux.env), scratch, Spool(scratch), lambda: home / "state", {})
    yield terminal
    await terminal.close()


@pytest.fixture
def target(first):
    return Target(first.id)


async def run(term, target, command):
    report = await run_command(term, target, command, 20, None)
    return report.facts["exit_code"], report.text


def no_touch(submissions):
    if any(line.startswith("touch") for each in submissions for line in each.text.split("\n")):
        raise Denied("Hands off")


@with_and_without_ttys
async def test_commands_give_their_exact_output(term, target):
    assert await run(term, target, "sh -c 'echo one; printf two; exit 3'") == (3, "one\ntwo")
    assert await run(term, target, "seq 300") == (0, "\n".join(map(str, range(1, 301))))
    assert await run(term, target, "printf '%0500d\\n' 7") == (0, f"{7:0500}")
    assert await run(term, target, "sleep 1; echo late") == (0, "late")


@pytest.mark.parametrize("shell", ["zsh -d", "fish", "dash"])
async def test_other_shells(term, target, home, shown, shell):
    require(shutil.which(shell.split()[0]), shell)
    with (home / ".zshrc").open("a") as file:
        file.write("RPROMPT=12:00\n")
    await type_only(term, target, text_strokes(f"clear; exec {shell}", enter=True))
    await shown(term.backend, target.pane_id, "12:00" if "zsh" in shell else "me@box$")
    assert await run(term, target, "echo one") == (0, "one")
    assert await run(term, target, "echo two; false") == (1, "two")


@with_and_without_ttys
async def test_a_half_typed_line_is_left_alone(cmux, term, target):
    cmux.call("surface.send_text", text="echo mine ")
    cmux.tmux.shows(cmux.tmux_pane(target.pane_id), "mine")
    with pytest.raises(Refused, match="half-typed"):
        await run(term, target, "true")


async def test_a_question_and_its_answer(term, target):
    asked = await run_command(term, target, "read -p 'Name: ' name; echo hi $name", 20, None)
    assert (asked.facts["status"], asked.text.strip()) == ("needs_input", "Name:")
    answered = await type_and_answer(term, target, text_strokes("Ada", enter=True), 20, None)
    assert answered.facts["exit_code"] == 0
    assert "\nhi Ada" in answered.text


async def test_an_interrupt(term, target):
    assert (await run_command(term, target, "sleep 99", 0.5, None)).facts["status"] == "running"
    assert (await type_and_answer(term, target, key_strokes(["C-c"]), 20, None)).facts["exit_code"] == 130


async def test_an_editor_counts_as_full_screen(term, target):
    require(shutil.which("vim"), "vim")
    assert (await run_command(term, target, "vim -u NONE", 20, None)).facts["status"] == "fullscreen"
    assert (await type_and_answer(term, target, text_strokes("\x1b:q", enter=True), 20, None)).facts["exit_code"] == 0


@with_and_without_ttys
@pytest.mark.parametrize(
    "pieces", [["touch x\r"], ["tou", "ch x", "\r"], ["touch ", "x\n"], ["echo \x15touX\x7f", "ch x", "\r"]]
)
async def test_a_command_is_judged_however_it_is_typed(term, target, home, shown, pieces):
    term = replace(term, vet=no_touch)
    *earlier, last = pieces
    for piece in earlier:
        await type_only(term, target, text_strokes(piece, enter=False))
    with pytest.raises(Denied):
        await type_only(term, target, text_strokes(last, enter=False))
    await type_only(term, target, text_strokes("\x15echo 'touch x'", enter=True))
    await shown(term.backend, target.pane_id, "\ntouch x\nme@box$")
    assert not (home / "x").exists()


@with_and_without_ttys
async def test_what_the_person_typed_is_judged_too(cmux, term, target):
    cmux.call("surface.send_text", text="touch x")
    cmux.tmux.shows(cmux.tmux_pane(target.pane_id), "touch x")
    with pytest.raises(Denied):
        await type_only(replace(term, vet=no_touch), target, key_strokes(["Enter"]))


async def test_twelve_agents_start_in_time(cmux, term, first):
    deadline = time.monotonic() + 50
    agent = 'sh -c \'stty -icanon; printf "ready> "; read prompt; echo "got $prompt"; cat\''
    grid = Grid("agents", [Launch(agent, f"task {number}", f"agent {number}") for number in range(12)])
    started = await launch_grids(replace(term, deadline=deadline), first, [grid])
    assert [facts.get("prompt") for _, facts in started] == ["sent"] * 12, started
    assert time.monotonic() < deadline
    for number, (pane, _) in enumerate(started):
        cmux.tmux.shows(cmux.tmux_pane(pane.id), f"got task {number}")
