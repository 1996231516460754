import stat

import pytest

from tmux_mcp.store.scratch import Scratch
from tmux_mcp.terminal.output import paging
from tmux_mcp.terminal.output.spool import Spool
from tmux_mcp.terminal.output.transcript import Transcript


@pytest.fixture
def scratch():
    folder = Scratch()
    yield folder
    folder.remove()


def filled(spool, lines):
    transcript = Transcript(spool)
    for start in range(1, lines, 1000):
        transcript.feed("".join(f"{number:09}\r\n" for number in range(start, start + 1000)).encode())
    transcript.close()
    return transcript


def stored_bytes(scratch):
    return sum(path.stat().st_size for path in scratch.path("").iterdir())


def test_a_job_over_its_budget_loses_its_start_and_says_so(scratch):
    transcript = filled(Spool(scratch, each=200_000), 100_000)
    lost = transcript.preview().facts["lost_lines"]
    assert 80_000 <= lost < 90_000
    assert stored_bytes(scratch) <= 200_000
    assert transcript.line_count == 100_000
    assert paging.page(transcript.numbered_blocks, 100_000, 1, 1, 1).text == f"{lost + 1:09}"
    assert paging.page(transcript.numbered_blocks, 100_000, 99_999, 1, None).text == "000099999\n000100000"


def test_over_the_total_budget_the_oldest_job_goes_first(scratch):
    spool = Spool(scratch, each=200_000, total=250_000)
    oldest, older, newest = (filled(spool, 15_000) for _ in range(3))
    assert stored_bytes(scratch) <= 250_000
    assert (oldest.preview().text, oldest.loss["lost_lines"]) == ("", 15_000)
    assert 0 < older.loss["lost_lines"] < 15_000
    assert newest.loss == {}


def test_the_folder_is_private_and_an_abandoned_one_is_removed(scratch):
    folder = scratch.path("")
    assert stat.S_IMODE(folder.stat().st_mode) == 0o700
    abandoned = folder.with_name("tmux-mcp-abandoned")
    abandoned.mkdir()
    (abandoned / "owner.lock").touch()
    other = Scratch()
    other.path("")
    other.remove()
    assert list(folder.parent.iterdir()) == [folder]
