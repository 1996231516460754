"""`make picture`: draws a real run as an SVG, with the agent's calls beside the panes that the person sees."""

import json
import sys
import textwrap
from html import escape
from pathlib import Path

import anyio

from benchmarks.private import OUR_SERVER, PrivateTmux, private_tmux

PROJECT = {
    "report.py": "prices = {'tea': 3, 'jam': '4'}\nprint(sum(prices.values()))\n",
    ".bashrc": f"PS1='$ '; PATH='{sys.prefix}/bin':$PATH\n",
}
STEPS = [
    ("tmux_run_command", {"command": "python -m http.server -b 127.0.0.1 0", "name": "dev", "wait_for": "Serving"}),
    ("tmux_run_command", {"command": "python -i report.py"}),
    ("tmux_send_text", {"text": "[k for k in prices if type(prices[k]) is str]", "enter": True}),
    ("tmux_send_text", {"text": "exit()", "enter": True}),
    ("tmux_run_command", {"command": "git reset --hard"}),
]

Line = tuple[str, str]  # its colour and its text

_CALL, _FACTS, _TEXT, _DENIED, _HEADING = "#79c0ff", "#7ee787", "#e6edf3", "#ffa657", "#8b949e"
_LEFT_COLUMNS, _RIGHT_COLUMNS = 74, 52
_CELL, _ROW, _MARGIN = 7.3, 17, 16


def wrapped(colour: str, text: str, columns: int, indent: str = "") -> list[Line]:
    rows = (row for line in text.split("\n") for row in textwrap.wrap(line, columns - len(indent)))
    return [(colour, indent + row) for row in rows]


async def run(tmux: PrivateTmux) -> tuple[list[Line], list[Line]]:
    for name, text in PROJECT.items():
        (tmux.home / name).write_text(text)
    agent, person = [(_HEADING, "The agent calls, under --policy careful")], [(_HEADING, "You see, in tmux")]
    async with tmux.client(OUR_SERVER, "--policy", "careful") as client:
        for tool, arguments in STEPS:
            result = await client.call_tool(tool, arguments)
            text = result.content[0].text.replace(str(tmux.home), "~").replace(OUR_SERVER, "tmux-mcp")
            first, _, rest = text.partition("\n")
            agent += [(_TEXT, ""), *wrapped(_CALL, f"{tool} {json.dumps(arguments)}", _LEFT_COLUMNS)]
            agent += wrapped(_DENIED if result.is_error else _FACTS, first, _LEFT_COLUMNS, "  ")
            agent += wrapped(_TEXT, rest, _LEFT_COLUMNS, "  ")
        for pane in tmux("list-panes", "-s", "-t", "agent", "-F", "#{pane_id}").split():
            screen = tmux("capture-pane", "-p", "-t", pane).replace(str(tmux.home), "~")
            person += [(_TEXT, ""), (_HEADING, f"pane {pane}"), *wrapped(_TEXT, screen, _RIGHT_COLUMNS)]
    return agent, person


def drawn(left: list[Line], right: list[Line]) -> str:
    middle = 2 * _MARGIN + round(_LEFT_COLUMNS * _CELL)
    width, height = middle + 2 * _MARGIN + round(_RIGHT_COLUMNS * _CELL), _ROW * max(len(left), len(right)) + _MARGIN
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" xml:space="preserve" '
        'font-family="Menlo, DejaVu Sans Mono, monospace" font-size="12">',
        f'<rect width="{width}" height="{height}" rx="6" fill="#0d1117"/>',
        f'<path d="M{middle} 0V{height}" stroke="#30363d"/>',
    ]
    for x, lines in ((_MARGIN, left), (middle + _MARGIN, right)):
        rows = enumerate(lines, start=1)
        parts += [
            f'<text x="{x}" y="{n * _ROW + 4}" fill="{ink}">{escape(text)}</text>' for n, (ink, text) in rows if text
        ]
    return "\n".join([*parts, "</svg>\n"])


if __name__ == "__main__":
    with private_tmux() as private:
        Path(sys.argv[1]).write_text(drawn(*anyio.run(run, private)))
