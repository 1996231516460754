"""The program inside the approval popup. Its arguments: the question's file and the answer's.

It runs as a script with the standard library alone, so that it opens quickly.
"""

import os
import select
import sys
import time
import tty
from pathlib import Path

_HANDS_OFF_SECONDS = 0.5
_LONGEST_LIFE = 60.0
_CHOICES = "s: allow for this session. Allow once? [y/N] "
_ANSWERS = {b"y": "yes", b"s": "session"}


def ask(question: Path) -> str:
    text, give_up = question.read_text(encoding="utf-8"), time.monotonic() + _LONGEST_LIFE
    tty.setcbreak(0)

    def key(seconds: float) -> bytes | None:
        if not question.exists() or time.monotonic() > give_up:
            raise TimeoutError
        return os.read(0, 4096) if select.select([0], [], [], seconds)[0] else None

    _show("tmux-mcp has a question for you...")
    while key(_HANDS_OFF_SECONDS):  # a key meant for the pane must not answer
        pass
    pages = _pages(text, *os.get_terminal_size())
    for number, page in enumerate(pages, start=1):
        last = number == len(pages)
        _show(f"{page}\n\n{_CHOICES if last else 'Space: more, n: decline '}")
        while (pressed := key(0.1)) is None:
            pass
        pressed = pressed.lower().rstrip(b"\r\n")
        if last:
            return _ANSWERS.get(pressed, "no")
        if pressed != b" ":
            break
    return "no"


def _pages(text: str, columns: int, rows: int) -> list[str]:
    """All of the text must pass before the person's eyes, so nothing may scroll away."""
    lines = []
    for line in text.expandtabs(4).split("\n"):
        width = max(columns - 1 if line.isascii() else columns // 2, 1)
        lines += [line[at : at + width] for at in range(0, len(line) or 1, width)]
    height = max(rows - 3, 1)
    return ["\n".join(lines[at : at + height]) for at in range(0, len(lines), height)]


def _show(text: str) -> None:
    os.write(1, f"\x1b[H\x1b[2J{text}".encode())


if __name__ == "__main__":
    answer = Path(sys.argv[2])
    answer.write_text("silence")
    try:
        answer.write_text(ask(Path(sys.argv[1])))
    except KeyboardInterrupt:
        answer.write_text("no")
    except TimeoutError:
        answer.unlink(missing_ok=True)
