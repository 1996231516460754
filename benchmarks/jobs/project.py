"""The small project in which the jobs are done, and what an agent must learn from each."""

import sys
from pathlib import Path

TESTS = "pytest -q"
FAILED_TEST = "test_bulk_discount", "assert 114.0 == 108"

SERVER, READY = "python serve.py", "Serving on"
SERVER_ERROR, SERVED = "KeyError: 'prices'", '"GET / HTTP/1.1" 200'

DEBUGGER, DEBUGGER_PROMPT = "python -m pdb shop.py", "(Pdb)"
DEBUGGER_STEPS = (  # each line is chosen after the answer to the one before
    ("break total", "Breakpoint 1"),
    ("continue", "gross = sum(prices)"),
    ("args", "prices = [40, 80]"),
    ("next", "rate = "),
    ("next", "return gross"),
    ("p gross, rate", "(120, 0.05)"),
    ("where", "print(total"),
)

BUILD, BUILD_ERROR = "python build.py", "unit18500.c:41: error: 'size' undeclared"

_FILES = {
    "shop.py": """\
def total(prices):
    gross = sum(prices)
    rate = 0.05 if gross > 100 else 0
    return gross * (1 - rate)


if __name__ == "__main__":
    print(total([40, 80]))
""",
    "test_shop.py": """\
import pytest
from shop import total


@pytest.mark.parametrize("price", range(100))
def test_no_discount(price):
    assert total([price]) == price


def test_bulk_discount():
    assert total([40, 80]) == 108
""",
    "serve.py": """\
import pathlib
from wsgiref.simple_server import make_server

PAGES = {"price": b"40"}


def app(environ, start_response):
    page = PAGES["prices"]
    start_response("200 OK", [])
    return [page]


with make_server("127.0.0.1", 0, app) as server:
    pathlib.Path("port").write_text(str(server.server_port))
    print(f"Serving on http://127.0.0.1:{server.server_port}")
    server.serve_forever()
""",
    "build.py": """\
import sys
import time

for unit in range(1, 20_001):
    print(f"[{unit // 200:3}%] Building C object src/CMakeFiles/shop.dir/unit{unit}.c.o")
    if unit == 18_500:
        print(f"src/unit{unit}.c:41: error: 'size' undeclared", file=sys.stderr)
    if unit % 100 == 0:
        time.sleep(0.01)
print("make: *** [all] Error 2", file=sys.stderr)
sys.exit(2)
""",
}


def lay_out(folder: Path) -> None:
    for name, text in _FILES.items():
        (folder / name).write_text(text)
    (folder / ".bashrc").write_text(f"PS1='$ ' PATH='{Path(sys.executable).parent}':$PATH\n")


def mend_server(folder: Path) -> None:
    (folder / "serve.py").write_text(_FILES["serve.py"].replace('["prices"]', '["price"]'))
