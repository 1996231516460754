"""Floating panes. The tests that make one need tmux 3.7, which TEST_TMUX can name."""

import json

import pytest

from tmux_mcp.backends.tmux import layout_check
from tmux_mcp.backends.tmux.floating import separated

# As tmux 3.7 printed them.
BESIDE_TWO = "3416,100x40,0,0[100x40,0,0{50x40,0,0,0,49x40,51,0,2},30x8,5,4,1]<30x8,5,4,1>"
TWO = "f40d,100x40,0,0{50x40,0,0,0,49x40,51,0,2}"


@pytest.mark.parametrize(
    ("layout", "tiled", "floating"),
    [
        (TWO, TWO, []),
        (BESIDE_TWO, TWO, ["%1"]),
        ("8076,100x40,0,0[100x40,0,0{50x40,0,0,0,49x40,51,0,2},30x8,5,4,1]", TWO, ["%1"]),  # zoomed
        ("fc77,100x40,0,0[100x40,0,0,0,30x8,5,4,1]<30x8,5,4,1>", "aa7d,100x40,0,0,0", ["%1"]),
        ("cab2,30x8,5,4,1<30x8,5,4,1>", None, ["%1"]),
        ("tiled", "tiled", []),
        (BESIDE_TWO.replace("3416", "0000"), BESIDE_TWO.replace("3416", "0000"), []),
    ],
)
def test_a_layout_is_taken_apart(layout, tiled, floating):
    parts = separated(layout)
    assert (parts.tiled, [cell.pane_id for cell in parts.floating]) == (tiled, floating)


def test_a_pane_that_floats_past_the_edge_keeps_its_order():
    layout = "100x40,0,0[100x40,0,0,0,20x6,-3,14,3,50x10,4,2,5]<50x10,4,2,5,20x6,-3,14,3>"
    assert layout_check.pane_order(layout) == ["%0", "%3", "%5"]


def test_a_workspace_with_a_floating_pane_opens_on_any_tmux(full, tmux, home):
    panes = [{"directory": folder} for folder in ("/usr", "/var", "/opt")]
    window = {"index": 0, "name": "w", "layout": BESIDE_TWO, "width": 100, "height": 40, "panes": panes}
    (home / "state/workspaces").mkdir(parents=True)
    (home / "state/workspaces/w.json").write_text(json.dumps({"version": 1, "session": "s", "windows": [window]}))
    restored = full("tmux_restore_workspace", name="w").json["panes"]
    assert [full.run(pane, "pwd").text for pane in restored] == ["/usr", "/var", "/opt"]


@pytest.mark.parametrize("alone", [False, True])
def test_breaking_a_pane_out_leaves_names_as_tmux_would(full, tmux, pane, alone):
    tmux("rename-window", "-t", pane, "mine")
    moved = pane if alone else tmux("split-window", "-P", "-F", "#{pane_id}", "-t", pane)
    full.attempt("tmux_move_pane", pane_id=moved, how="break")
    assert (tmux.get(pane, "window_name"), tmux.get(moved, "window_panes")) == ("mine", "1")
    assert tmux.get(moved, "automatic-rename") == ("0" if alone else "1")


def test_splits_layouts_and_workspaces_with_floating_panes(full, tmux, pane):
    if "new-pane" not in tmux("list-commands"):
        pytest.skip("this tmux has no floating panes")
    tmux("new-pane", "-t", pane, "-x", "20", "-y", "6", "-X", "-3", "-Y", "14")
    afloat = tmux("new-pane", "-P", "-F", "#{pane_id}", "-t", pane, "-c", "/usr")
    made = full("tmux_split_window", session_name="work").json["pane_id"]
    assert tmux.get(made, "pane_floating_flag") == "0"
    assert "floating panes" in full.error("tmux_apply_layout", pane_id=pane, layout="tiled")
    tmux("select-pane", "-t", afloat)
    full("tmux_save_workspace", session_name="work", name="w")
    restored = full("tmux_restore_workspace", name="w", session_name="again").json["panes"]
    for each in (*restored, afloat):
        tmux.at_prompt(each)
    facts = "#{pane_floating_flag} #{pane_left},#{pane_top} #{pane_width}x#{pane_height}"
    facts += " #{pane_active} #{pane_current_path}"
    before, after = (sorted(tmux("list-panes", "-t", name, "-F", facts).split("\n")) for name in ("work:", "again:"))
    assert after == before
