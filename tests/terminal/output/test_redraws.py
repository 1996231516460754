"""Frames replace each other, and skipping redraws changes nothing but the work."""

import random
import shutil

import pytest

from tests.support.needs import require
from tests.support.tmux import until
from tmux_mcp.terminal.output import renderer
from tmux_mcp.terminal.output.renderer import LineRenderer

CLEARS = [
    "\x1b[H\x1b[2J\x1b[3J",
    "\x1b[3J\x1b[H\x1b[2J",
    "\x1b[2J\x1b[3J\x1b[H",
    "\x1b[2J\x1b[0f",
    "\x1b[2J",
    "\x1bc",
    "\x1b[H\x1b[J",
    "\x1b[1;1H\x1b[0J",
]
CLEAR = CLEARS[0]


def word(n):
    return "abcdefghij"[: n * n % 11] + "é" * (n * 7 % 13)


def rows(n, before="", after="", count=8):
    return "".join(f"{before}row {row} {word(n * row + n // 7)} {n}{after}\r\n" for row in range(count))


FLOODS = {
    "erase": lambda _: "\r\x1b[K 42%",
    "return": lambda n: f"\r{n} {word(n)}",
    "erase, return": lambda n: f"\x1b[2K\r{n} {word(n)}",
    "erase left": lambda n: f"\x1b[1K\r{n} {word(n)}",
    "up past the top": lambda n: rows(n, after="\x1b[K") + "\x1b[99A",
    "only clears": lambda _: CLEAR + "\r\n",
    "column": lambda n: f"\x1b[1G{n}\x1b[0K\x1b[G",
    "spinner": lambda n: "|/-\\"[n % 4] + "\b",
    "backspaces": lambda n: f"\b\b\b\b{n % 100:3}%",
    "coloured bar": lambda n: f"\r\x1b[38;5;{n % 256}m{'━' * (n % 40)}\x1b[0m{' ' * (40 - n % 40)} {n}",
    "brackets": lambda n: f"\x1b[?2026h\x1b[?25l\r{n}\x1b[K\x1b[?25h\x1b[?2026l",
    "title": lambda n: f"\x1b]0;{n}\x07\r{n}",
    "cursor up": lambda n: rows(n, "\x1b[2K") + "\x1b[8A",
    "erase upwards": lambda n: rows(n) + "\x1b[2K\x1b[1A" * 8 + "\x1b[2K\x1b[G",
    "up, erase below": lambda n: rows(n) + "\x1b[8F\x1b[J",
    "among lines": lambda n: f"\r\x1b[K{n}" + "\r\n" * (n % 1000 == 0),
    "clear": lambda n: CLEAR + rows(n),
    "reset": lambda n: f"\x1bcframe {n}\r\n",
    "home": lambda n: "\x1b[H" + rows(n, after="\x1b[K") + "\x1b[J",
    "addressed": lambda n: "".join(f"\x1b[{row};1H{n} {word(n + row)}\x1b[K" for row in range(1, 9)),
    "alternate screen": lambda n: "\x1b[?1049h" * (n == 0) + "\x1b[H" + rows(n, after="\x1b[K"),
}


def render(data, size=1 << 18, **options):
    lines = LineRenderer(**options)
    settled = "".join(lines.feed(data[at : at + size]) for at in range(0, len(data), size)) + lines.feed(b"")
    return settled + lines.editable, lines.dropped_frames


def plainly(monkeypatch, data, size=1 << 18, **options):
    with monkeypatch.context() as patch:
        patch.setattr(renderer, "without_overwritten", lambda text, _: [(text, 0)])
        return render(data, size, **options)


@pytest.mark.parametrize("size", [1, 1 << 18])
@pytest.mark.parametrize("clear", CLEARS)
def test_the_last_frame_is_kept(clear, size):
    frames = "".join(f"{clear}frame {n}\r\n{'more' * (40 - n)}\r\n" for n in range(40))
    assert render(f"start\r\n{frames}".encode(), size) == ("start\nframe 39\nmore\n", 39)


@pytest.mark.parametrize(
    ("printed", "text", "dropped"),
    [
        (f"error{CLEAR}done\r\n", "error\ndone\n", 0),
        (f"{CLEAR}{CLEAR}only\r\n{CLEAR}\r\n", "only\n", 0),
        ("a\r\n\x1b[3Jb\r\n\x1b[3Jc", "a\nb\nc", 0),
        ("\x1b[Hlong one\r\nsame\r\nold\r\n\x1b[Htwo\x1b[K\r\n\r\n\x1b[J", "two\nsame\n", 1),
        ("\x1b[Ha\x1b[2;3Hb\x1b[Hc\x1b[2;3Hd", "c\n  d", 1),
        (f"{CLEAR}1\r\n2\r\n3\r\n\x1b[2;1Hstatus", "1\n2\n3\nstatus", 0),
        (f"{CLEAR}top\x1b[999;999Hbottom", "top\nbottom", 0),
        ("\x1b[Ha\x1b[999;1Hb\x1b[Hc\x1b[999;1Hd", "c\nd", 1),
        (f"{CLEAR}one\r\n\x1b7\x1b[Hclock\x1b8\r\ntwo\r\n", "one\nclock\ntwo\n", 0),
        (f"{CLEAR}kept\r\n\x1b[?1049h{CLEAR}vim\x1b[?1049lafter", "kept\nafter", 0),
    ],
)
def test_what_is_no_frame_stays(printed, text, dropped):
    assert render(printed.encode()) == (text, dropped)


@pytest.mark.parametrize("size", [1000, 1 << 18])
def test_a_long_log_between_clears_stays(size):
    log = "".join(f"line {n}\n" for n in range(5000))
    assert render(f"{CLEAR}{log}{CLEAR}done".encode(), size) == (f"{log}done", 0)


def test_replaced_frames_can_still_be_searched():
    lines = LineRenderer()
    lines.feed(f"{CLEAR}ready{CLEAR}busy".encode())
    assert (lines.replaced, lines.editable) == ("ready\n", "busy")


@pytest.mark.parametrize("options", [{}, {"width": 80, "keep_fullscreen": True}], ids=["job", "response"])
@pytest.mark.parametrize("name", FLOODS)
def test_most_of_a_flood_is_never_drawn(monkeypatch, name, options):
    data = ("wait " + "".join(map(FLOODS[name], range(4000)))).encode()
    expected, drawn, draw = plainly(monkeypatch, data, **options), [], LineRenderer._draw
    monkeypatch.setattr(LineRenderer, "_draw", lambda self, text: (drawn.append(len(text)), draw(self, text)))
    assert render(data, **options) == expected
    assert sum(drawn) < len(data) / 5


MOVES = [
    *("\r", "\r", "\r\n", "\n", "\b", "\x1bM", "\x1bc", "\x1b7", "\x1b8", "\x1b(B", "\x07", "\x1b]0;t\x07"),
    *(f"\x1b[{end}" for end in (*"AABCDEFGHHJKKKP@m", "2A", "2B", "3G", "1K", "2K", "2K", "2J", "2;2H", "3;1H", "2d")),
]
RETURNS = [
    "\r",
    "\r\x1b[K",
    "\x1b[H",
    CLEAR,
    "\x1b[H\x1b[J",
    "\x1b[A\r",
    "\x1b[2F",
    "\b",
    "\x1b[2K\x1b[G",
    "\x1b[3G",
    "\x1b[1K\r",
]
RARE = ["\x1b", "\x1b[", "\x1b]0;\r", "\x1b[?1049h", "\x1b[?1049l", "x" * 50, "\n\n\n", "\x1b[é"]


def random_flood(chance):
    def template():
        return [
            chance.choice([None, None, chance.choice(MOVES), chance.choice(MOVES)]) for _ in range(chance.randrange(9))
        ]

    def filled(steps):
        lengths = range(shortest, longest + 1)
        return "".join(step or "".join(chance.choices("ab é日\tx", k=chance.choice(lengths))) for step in steps)

    shortest, longest = chance.choice([(1, 1), (0, 3), (1, 9)])
    cut, templates = chance.choice(RETURNS), [template() for _ in range(chance.randint(1, 3))]
    for steps in templates:
        down = sum({"\n": 1, "\r\n": 1, "\x1b[B": 1, "\x1b[E": 1, "\x1b[2B": 2}.get(step, 0) for step in steps)
        steps += ["\x1b[A"] * down * (chance.random() < 0.7)
    pieces = [filled(chance.choice(templates)) + cut for _ in range(chance.randrange(8, 60))]
    pieces.insert(chance.randrange(len(pieces)), chance.choice(RARE + MOVES + [""] * 60))
    return "".join([*(filled(template()) for _ in range(3)), *pieces, filled(template())]).encode()


@pytest.mark.parametrize("seed", range(4))
def test_skipping_gives_what_drawing_everything_gives(monkeypatch, seed):
    monkeypatch.setattr(renderer, "_FLOOD", 0)
    chance = random.Random(seed)
    for _ in range(600):
        data, size = random_flood(chance), chance.choice([200, 1 << 18])
        options = {"width": chance.choice([0, 0, 3, 9, 30]), "keep_fullscreen": chance.random() < 0.5}
        assert render(data, size, **options) == plainly(monkeypatch, data, size, **options), (data, size, options)


def test_frames_in_a_pane(agent, pane):
    reply = agent.run(pane, "echo before; for n in $(seq 40); do clear; echo frame $n; done")
    assert reply.result == (0, "before\nframe 40")


def test_top_gives_one_screen(agent, pane):
    require(shutil.which("top"), "top")
    job = agent.run(pane, "top -d 0.1 -n 4").job
    until(lambda: agent("tmux_read_output", job=job).status == "finished")
    text = agent("tmux_read_output", job=job).text
    assert (text.count("load average"), text.count("COMMAND")) == (1, 1)


def test_a_redraw_flood_in_a_pane(agent, pane):
    reply = agent.run(pane, r"yes $'\r\e[K 42%' | head -n 1000000 | tr -d '\n'", timeout=60)
    assert reply.result == (0, " 42%")
