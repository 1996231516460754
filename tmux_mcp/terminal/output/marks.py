"""A place in a transcript, from which what came later can be told even if the program has redrawn its lines."""

from collections import Counter
from dataclasses import dataclass

from tmux_mcp.patterns import Pattern


@dataclass(frozen=True)
class Mark:
    """What a transcript held at one moment. The default is its start."""

    offset: int = 0  # of the text that could still be redrawn
    line: int = 1  # at that offset
    text: str = ""  # from there on
    dropped_frames: int = 0
    replaced_chars: int = 0  # of those frames
    in_frame: bool = False  # so `text` goes when the screen is next cleared

    @property
    def next_line(self) -> int:
        """The first that was not complete."""
        return self.line + self.text.count("\n")

    def less_what_it_held(self, text: str, pattern: Pattern) -> str:
        """`text` starts at the offset. A line that a redraw has only moved is not new, and a second copy is."""
        *whole, unfinished = self.text.split("\n")
        held, kept = Counter(whole), []
        had_match = bool(unfinished) and pattern.found_in(unfinished)
        for line in text.split("\n"):
            if held[line] > 0:
                held[line] -= 1
            elif had_match and line.startswith(unfinished):
                kept.append(line[len(unfinished) :])
                had_match = False
            else:
                kept.append(line)
        return "\n".join(kept)
