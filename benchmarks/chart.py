"""The comparison as an SVG: for each work, our time as a share of libtmux-mcp's."""

from collections.abc import Mapping, Sequence

_LABELS, _BAR, _ROW, _TOP = 270, 380, 44, 44
_OURS, _THEIRS, _INK = "#1f6feb", "#b6bcc4", "#24292f"


def chart(rows: Mapping[str, Sequence[float]]) -> str:
    width, height = _LABELS + _BAR + 90, _TOP + _ROW * len(rows)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'font-family="sans-serif" font-size="13" fill="{_INK}">',
        f'<rect width="{width}" height="{height}" fill="white"/>',
        _text(12, 24, "Median time; each row has its own scale"),
        _bar(_LABELS + 60, 13, 13, _OURS, "tmux-mcp"),
        _bar(_LABELS + 170, 13, 13, _THEIRS, "libtmux-mcp"),
    ]
    for number, (work, (us, them, *_)) in enumerate(rows.items()):
        top, longest = _TOP + number * _ROW, max(us, them)
        parts += [
            _text(12, top + 19, work.replace("`", "")),
            _bar(_LABELS, top, _BAR * us / longest, _OURS, f"{us:.1f} ms, {them / us:.1f} times as fast"),
            _bar(_LABELS, top + 16, _BAR * them / longest, _THEIRS, f"{them:.1f} ms"),
        ]
    return "\n".join([*parts, "</svg>\n"])


def _bar(left: float, top: int, length: float, colour: str, label: str) -> str:
    box = f'<rect x="{left}" y="{top}" width="{length:.0f}" height="13" fill="{colour}"/>'
    return box + _text(left + length + 6, top + 11, label)


def _text(left: float, baseline: int, text: str) -> str:
    return f'<text x="{left:.0f}" y="{baseline}">{text}</text>'
