"""What `careful` lets flow, and what it holds. These texts are only ever classified."""

from pathlib import Path

import pytest

from tmux_mcp.model import Reading, Submission
from tmux_mcp.policy import typed
from tmux_mcp.policy.files.source import load, locate

CAREFUL = load(locate("careful"), {}).commands


def verdict(text, folder="/srv/app"):
    decisions = typed.verdicts(CAREFUL, typed.parts_of(Submission(text, Reading.SCRIPT)), [str(folder)])
    return str(max((decision.verdict for decision in decisions), default="allow"))


@pytest.mark.parametrize("wanted", ["allow", "require_approval"])
def test_examples_have_their_verdict(wanted, monkeypatch):
    monkeypatch.setenv("HOME", "/home/me")
    monkeypatch.chdir("/")
    section = Path(__file__).with_name("careful.txt").read_text(encoding="utf-8").partition(f"\n[{wanted}]\n")[2]
    lines = section.partition("\n[require_approval]\n")[0].splitlines()
    assert len(lines) > 100
    assert [line for line in lines if verdict(line.replace("⏎", "\n")) != wanted] == []


@pytest.mark.parametrize(
    ("path", "flows"),
    [
        ("scratch/a", True),
        ("scratch/*.log", True),
        ("me/notes", False),
        ("m?/notes", False),
        ("repo/docs", False),
        ("repo/src/a.py", False),
        ("", False),
        ("link/", False),
        ("link/a.py", False),
        ("l*/a.py", False),
        ("outside/a", False),
        ("repo/src/__pycache__", True),
        ("scratch/.mypy_cache/", False),
    ],
)
def test_home_and_project_in_the_temp_folder_are_no_scratch(tmp_path, monkeypatch, path, flows):
    for folder in ("me", "repo/.git", "repo/src", "scratch"):
        (tmp_path / folder).mkdir(parents=True)
    for link, target in [("link", "repo/src"), ("outside", "/etc"), ("scratch/.mypy_cache", "repo")]:
        (tmp_path / link).symlink_to(tmp_path / target)
    monkeypatch.setenv("HOME", str(tmp_path / "me"))
    monkeypatch.setenv("TMPDIR", str(tmp_path.parent))
    assert (verdict(f"rm -rf {tmp_path}/{path}", tmp_path / "repo/src") == "allow") == flows


def test_a_pane_in_the_temp_folder_keeps_its_own_files():
    assert [verdict(f"rm {path}", "/tmp") for path in ("/tmp/x.log", "x.log")] == ["allow", "require_approval"]
