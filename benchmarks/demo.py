"""`make demo`: finds and fixes a bug, starts a server and uses a REPL, printing every call."""

import json
import sys
import textwrap
import time

import anyio

from benchmarks.private import PrivateTmux, call, private_tmux

PROJECT = {
    "prices.py": "def total(items):\n    return max(items)\n",
    "test_prices.py": "from prices import total\n\n\ndef test_total():\n    assert total([1, 2]) == 3\n",
}
RUN_TESTS = {"command": "python -B -m pytest -q --tb=line"}
STEPS = [
    ("tmux_run_command", RUN_TESTS),
    ("tmux_run_command", {"command": "sed -i.old s/max/sum/ prices.py"}),
    ("tmux_run_command", RUN_TESTS),
    ("tmux_run_command", {"command": "python -m http.server -b 127.0.0.1 0", "wait_for": "Serving"}),
    ("tmux_press_keys", {"keys": ["C-c"]}),
    ("tmux_run_command", {"command": "python -q"}),
    (
        "tmux_send_text",
        {"text": "import prices; prices.total([3, 4])", "enter": True},
    ),
    ("tmux_press_keys", {"keys": ["C-d"]}),
    ("tmux_run_command", {"command": "read -s -p Password: secret"}),
]


async def demonstrate(tmux: PrivateTmux) -> None:
    for name, text in PROJECT.items():
        (tmux.home / name).write_text(text)
    (tmux.home / ".bashrc").write_text(f"PS1='$ '; PATH='{sys.prefix}/bin':$PATH\n")
    async with tmux.client() as client:
        print(f"Connected over stdio: {len((await client.list_tools()).tools)} tools, on a private tmux socket.")
        for tool, arguments in STEPS:
            print(f"\n> {tool} {json.dumps(arguments)}")
            began = time.perf_counter()
            print(textwrap.indent(await call(client, tool, **arguments), "  "))
            print(f"  ({(time.perf_counter() - began) * 1000:.0f} ms)")


if __name__ == "__main__":
    with private_tmux() as private:
        anyio.run(demonstrate, private)
