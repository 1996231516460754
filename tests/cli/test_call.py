import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from tmux_mcp.cli.main import main


def invoke(*arguments, **environment):
    return CliRunner().invoke(main, arguments, env=environment)


def test_call_prints_the_reply(tmux, pane):
    done = invoke(*tmux.flags, "call", "tmux_run_command", f"pane_id={pane}", "command=echo a=b", "timeout=9")
    assert (done.exit_code, done.output) == (
        0,
        f"status=finished exit_code=0 pane={pane} job=1 class=read cwd={Path.home()}\na=b\n",
    )


def test_options_stand_before_or_after_the_subcommand_and_beat_variables(tmux, pane):
    variables = {"TMUX_MCP_SOCKET": tmux.socket + "-other", "TMUX_MCP_TMUX": tmux.argv[0]}
    assert invoke("call", "tmux_list_panes", **variables).output == "[]\n"
    assert pane in invoke("--socket", tmux.socket, "call", "tmux_list_panes", **variables).output
    assert pane in invoke("call", "tmux_list_panes", "--socket", tmux.socket, **variables).output


@pytest.mark.parametrize(
    ("arguments", "explanation"),
    [
        (["call", "tmux_wait", "job"], "name=value"),
        (["call", "tmux_wait", "job=1"], "Job 1 not found"),
        (["--toolsets", "cor"], "Unknown toolset 'cor'"),
        (["--socket-name", "x"], "only one"),
    ],
)
def test_errors_are_one_plain_line(tmux, arguments, explanation):
    done = subprocess.run([sys.executable, "-m", "tmux_mcp", *tmux.flags, *arguments], capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1)
    assert explanation in done.stderr
