"""The script files, and the code that each shell is sent."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.support.needs import require
from tmux_mcp.terminal import shell as package
from tmux_mcp.terminal.shell import delivery
from tmux_mcp.terminal.shell.base import Plan
from tmux_mcp.terminal.shell.dialects import Dialect
from tmux_mcp.terminal.shell.endings import Ending
from tmux_mcp.terminal.shell.markers import Markers
from tmux_mcp.terminal.shell.registry import SHELLS, identify
from tmux_mcp.terminal.shell.scripts import script_for
from tmux_mcp.terminal.shell.template import Case, Template

FILES = sorted(path for path in Path(package.__file__).parent.iterdir() if path.stem in ("run", "choose"))
MARKERS = Markers(visible=True, nonce="abcd")
EVERY_SHELL = pytest.mark.parametrize(
    ("program", "dialect"),
    [
        ("bash", Dialect.BASH),
        ("zsh", Dialect.ZSH),
        ("fish", Dialect.FISH),
        ("dash", Dialect.POSIX),
        ("bash", Dialect.POSIX),
    ],
)


def run(program, *arguments):
    require(shutil.which(program), program)
    # With no controlling terminal, the markers cannot reach the one that runs the tests.
    return subprocess.run([program, *arguments], capture_output=True, text=True, start_new_session=True)


def test_every_dialect_has_a_shell_with_a_hello_of_its_own():
    assert set(SHELLS) == set(Dialect)
    assert len({shell.hello_suffix for shell in SHELLS.values()}) == len(SHELLS) <= len(FILES)


@pytest.mark.parametrize(
    "path", [path for path in FILES if path.suffix not in (".tcsh", ".nu", ".xsh")], ids=lambda path: path.name
)
def test_a_script_file_is_valid_as_it_stands(home, path):
    done = run("dash" if path.suffix == ".sh" else path.suffix[1:], "-n", path)
    assert (done.returncode, done.stderr) == (0, "")


@EVERY_SHELL
@pytest.mark.parametrize("ending", Ending)
@pytest.mark.parametrize("command", ["true", "set +e; echo 'open"])
def test_what_is_sent_is_valid_and_has_no_notation_left(home, program, dialect, ending, command):
    script = SHELLS[dialect].script(Plan(command, ending, MARKERS, "shown"))
    (home / "script").write_text(script)
    done = run(program, "-n", home / "script")
    assert (done.returncode, done.stderr) == (0, "")
    assert not re.search(r"[#@]|^ ", script, re.MULTILINE)


@EVERY_SHELL
@pytest.mark.parametrize("ending", [Ending.NONE, Ending.BY_ACCIDENT])
def test_a_command_that_resembles_the_notation_runs_once_as_written(home, program, dialect, ending):
    text = "@RECEIPT@ @COMMAND@ @POSIX_SCRIPT@ @UNKNOWN@\n\n  # kept\n@EMPTY_LINE@\nit's \\1 $HOME  #if leaves\n"
    shell, receipt = SHELLS[dialect], home / "it's @NONCE@"
    plan = Plan(f"printf %s {shell.quote(text)}; sh -c 'exit 7'", ending, MARKERS, "@COMMAND@", str(receipt))
    (home / "@FILE@").write_text(shell.script(plan))
    done = run(program, "-c", shell.local_line(home / "@FILE@"))
    assert done.stdout == text
    assert receipt.read_text() == "7"


@pytest.mark.parametrize(
    ("cases", "expected"),
    [
        ((), "a 1\n\nneither"),
        ((Case.SUBSHELL,), "a 1\nsub 1\n"),
        ((Case.LEAVES,), "a 1\n"),
    ],
)
def test_a_template_sends_the_lines_for_its_case(cases, expected):
    template = Template("# why\n\n  a @X@\nsub @X@  #if subshell\n@EMPTY_LINE@\nneither  #unless subshell leaves\n")
    assert template.fill({"X": "1"}, frozenset(cases)) == expected
    assert template.fill({"X": "2"}, frozenset(cases)) == expected.replace("1", "2")


def test_a_mistake_in_a_template_is_an_error():
    with pytest.raises(ValueError, match="subshel"):
        Template("true  #if subshel")
    with pytest.raises(KeyError, match="COMAND"):
        Template("eval @COMAND@").fill({"COMMAND": "true"}, frozenset())


@pytest.mark.parametrize(
    ("hello", "dialect", "preamble"),
    [
        ("3,bash", Dialect.BASH, "_tmux_mcp=3 _tmux_mcp_last=$_\n"),
        ("0,zsh", Dialect.ZSH, "_tmux_mcp=0\n"),
        ("130", Dialect.FISH, "set _tmux_mcp 130\n"),
        ("1,", Dialect.POSIX, "_tmux_mcp=1\n"),
        ("x,bashzsh", Dialect.POSIX, "_tmux_mcp=0\n"),
    ],
)
def test_a_hello_names_its_shell(hello, dialect, preamble):
    assert identify(hello) == (SHELLS[dialect], preamble)
    assert delivery.read_hello(hello) == (dialect, preamble)


@pytest.mark.parametrize("dialect", [Dialect.BASH, Dialect.ZSH, Dialect.POSIX, Dialect.FISH])
def test_only_fish_takes_set_e_for_harmless(dialect):
    assert SHELLS[dialect].ending_of("set -e name") is (Ending.NONE if dialect is Dialect.FISH else Ending.BY_ACCIDENT)


@pytest.mark.parametrize("dialect", Dialect)
def test_the_released_function_gives_the_shells_script(dialect):
    plan = Plan("ls", Ending.NONE, MARKERS, "ls")
    assert script_for(dialect, plan) == SHELLS[dialect].script(plan)
