"""Checks that a real command runs, on a tmux server started for the purpose."""

import tempfile
import time

from tmux_mcp.cli.build import build_gate
from tmux_mcp.cli.checks.finding import Finding, ok, problem
from tmux_mcp.cli.checks.shell import shell_options
from tmux_mcp.cli.checks.tmux import run_tmux
from tmux_mcp.cli.settings import Settings
from tmux_mcp.gate import Caller

_COMMAND, _OUTPUT = r"printf '%s-%s\n' tmux mcp", "tmux-mcp"
_SECONDS = 15


async def check_command(settings: Settings) -> Finding:
    options = shell_options(settings)
    with tempfile.TemporaryDirectory(prefix="tmux-doctor-", dir="/tmp") as folder:  # a socket's path must be short
        private = Settings(socket=f"{folder}/socket", tmux=settings.tmux, state_dir=folder)
        try:
            # The person's config could restore all their sessions here, so only its shell is taken over.
            run_tmux(private, "-f", "/dev/null", "start-server", ";", "set-option", "-s", "exit-empty", "off")
            for name, value in options.items():
                run_tmux(private, "set-option", "-g", name, value)
            return await _run(private)
        finally:
            run_tmux(private, "kill-server", check=False)


async def _run(private: Settings) -> Finding:
    gate, began = build_gate(private), time.monotonic()
    try:
        arguments = {"command": _COMMAND, "timeout": _SECONDS}
        reply = str(await gate.call(Caller("cli", "tmux-mcp doctor"), "tmux_run_command", arguments))
    finally:
        await gate.close()
    facts, *lines = reply.splitlines()
    if facts.startswith("status=finished exit_code=0") and _OUTPUT in lines:
        return ok(f"ran one on a private socket in {time.monotonic() - began:.2f} s")
    return problem(
        f"`{_COMMAND}` did not finish in a new pane:\n{reply}",
        "Open a new tmux window, and see that your shell's start-up files reach a prompt without asking anything.",
    )
