"""Maps secrets found in plain text back into coloured text, where a colour sequence may stand inside one."""

import re
from collections.abc import Iterable, Iterator

from tmux_mcp.policy.redaction.scanning import Span

# grep follows each colour with "erase to end of line".
COLOUR = re.compile(rb"\x1b\[[0-9;:]*+[mK]")


def with_colours(spans: Iterable[Span], coloured: bytes) -> Iterator[Span]:
    """Moves sorted, disjoint spans of the text without colours to their places in the coloured text."""
    colours = COLOUR.finditer(coloured)
    colour, shift = next(colours, None), 0

    def locate(offset: int) -> int:
        nonlocal colour, shift
        while colour and colour.start() <= offset + shift:
            shift += len(colour[0])
            colour = next(colours, None)
        return offset + shift

    for start, end in spans:
        yield locate(start), locate(end - 1) + 1
