"""Screens of real coding agents, which `TEST_RECORD=1 make agents` records again."""

import json
from pathlib import Path

FILE = Path(__file__).with_suffix(".jsonl")


def load():
    return [json.loads(line) for line in FILE.read_text().splitlines()] if FILE.exists() else []


def record(tmux, pane, agent, label, state):
    screen = {
        "agent": agent,
        "label": label,
        "state": state,
        "title": tmux.get(pane, "pane_title").strip(),
        "alternate": tmux.get(pane, "alternate_on") == "1",
        "cursor": [int(tmux.get(pane, "cursor_y")), int(tmux.get(pane, "cursor_x"))],
        "rows": tmux("capture-pane", "-p", "-t", pane).split("\n"),
    }
    screens = {(each["agent"], each["label"]): each for each in [*load(), screen]}
    FILE.write_text("".join(json.dumps(screens[key], ensure_ascii=False) + "\n" for key in sorted(screens)))
