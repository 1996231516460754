"""Draws what Codex draws, for the quick suite. `count N` gets N lines, `ask` a dialog, and `hold` works until Escape.

With DEAF set, it ignores pastes; with STUCK, Enter.
"""

# ruff: noqa: RUF001
import os
import re
import signal
import tty
from pathlib import Path

ROWS, RULE = 19, "─" * 80
said, draft, state, back = ["", "  >_ OpenAI Codex"], "", "ready", 0


def draw():
    shown = said[max(len(said) - ROWS - back, 0) : len(said) - back]
    rows = [*shown, *[""] * (ROWS - len(shown))]
    if state == "asking":
        rows += ["", "› 1. Yes, proceed (y)", "  2. No (esc)", "", "  Press enter to confirm or esc to cancel"]
        cursor = ""
    else:
        hint = "esc to interrupt" if state == "working" else "? for shortcuts"
        line = "› " + draft.replace("\n", " ")[-70:]
        rows += ["↓ Back to bottom" if back else "", RULE, line, RULE, f"  ← for agents · {hint}"]
        cursor = f"\x1b[{ROWS + 3};{len(line) + 1}H"
    print("\x1b[H" + "\r\n".join(f"\x1b[2K{row}" for row in rows) + cursor, end="", flush=True)


def submit(prompt):
    with Path("prompts").open("a") as file:
        print(repr(prompt), file=file)
    said.extend(["", "› " + prompt.replace("\n", " "), "", ""])
    if found := re.search(r"count (\d+)", prompt):
        said.extend(f"{'•' if n == 0 else ' '} line {n + 1}" for n in range(int(found[1])))
    elif found := re.search("calls (.*)", prompt):
        said.append(f"    ▸ Calling tmux.{found[1]}")
    return "asking" if "ask" in prompt else "working" if "hold" in prompt else state


signal.alarm(180)  # `script` outlives its pane, and would keep this running
tty.setraw(0)
print("\x1b[?1049h\x1b[?2004h", end="")
draw()
while data := os.read(0, 65536).decode():
    for key in re.findall(r"\x1b\[200~.*?\x1b\[201~|\x1b\[\d~|.", data, re.DOTALL):
        if state == "asking":
            if key in "y\r":
                Path("approved").touch()
                said.append("• approved")
                state = "ready"
        elif key.startswith("\x1b[200~"):
            draft += "" if os.environ.get("DEAF") else key[6:-6]
        elif key in ("\x1b[5~", "\x1b[6~"):
            back = max(min(back + (16 if key == "\x1b[5~" else -16), len(said) - ROWS), 0)
        elif key == "\x1b":
            state = "ready"
        elif key in "\r\t":
            if draft and not os.environ.get("STUCK"):
                state, draft = submit(draft), ""
        else:
            draft += key
    draw()
