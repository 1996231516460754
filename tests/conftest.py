import json
import os
import re
import shutil
import tempfile
from contextlib import ExitStack, suppress
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import settings

from tests.support.agent import in_process
from tests.support.needs import WITHOUT_PROC, require
from tests.support.person import Person
from tests.support.sshd import SSHD, config_for_this_test, running_sshd
from tests.support.tmux import BINARY, SHELLS, Tmux, furnish, until
from tmux_mcp.backends import tty
from tmux_mcp.backends.processes import PsTable
from tmux_mcp.cli.build import build_gate
from tmux_mcp.cli.main import main
from tmux_mcp.cli.settings import Settings

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=150)
settings.register_profile("thorough", settings.get_profile("seeded"), derandomize=False, max_examples=4000)
settings.load_profile(os.environ.get("TEST_EXAMPLES", "seeded"))


@pytest.fixture(scope="session")
def used_folders():
    """Removed once more at the end, as a shell that is closing may still write its history there."""
    folders = []
    yield folders
    for folder in folders:
        with suppress(AssertionError):  # a test may have made a folder that its user cannot empty
            until(lambda folder=folder: shutil.rmtree(folder, ignore_errors=True) or not folder.exists(), seconds=2)


@pytest.fixture(autouse=True)
def home(monkeypatch, tmp_path_factory, used_folders):
    """No test can reach the person's tmux or files. The path is short, as sockets need."""
    tmp_path_factory.getbasetemp()  # before TMPDIR names a folder that ends with this test
    root = Path(tempfile.mkdtemp(prefix="tm", dir="/tmp")).resolve()
    used_folders.append(root)
    for name in list(os.environ):
        if name.startswith(("TMUX", "XDG_", "LC_", "CMUX_", "WEZTERM_", "MACP_", "CLAUDE_", "CODEX_")) or name in (
            "PROMPT_COMMAND",
            "PS1",
            "ZDOTDIR",
            "HISTFILE",
        ):
            monkeypatch.delenv(name)
    for name, folder in {"HOME": "home", "TMUX_TMPDIR": "sockets", "TMPDIR": "tmp"}.items():
        (root / folder).mkdir()
        monkeypatch.setenv(name, str(root / folder))
    monkeypatch.setattr(tempfile, "tempdir", None)
    monkeypatch.setenv("CMUX_SOCKET_PATH", str(root / "cmux"))
    monkeypatch.setenv("WEZTERM_UNIX_SOCKET", str(root / "wezterm"))
    monkeypatch.setenv("ENV", str(root / "home/.shrc"))
    monkeypatch.setenv("LANG", "C.UTF-8")
    monkeypatch.chdir(root / "home")
    furnish(root / "home")
    yield root / "home"
    shutil.rmtree(root, ignore_errors=True)


@pytest.fixture(autouse=True)
def process_table(monkeypatch):
    """TEST_WITHOUT_PROC=1 sends every server that runs within the tests down the path that macOS takes."""
    if WITHOUT_PROC:
        monkeypatch.setattr(tty, "process_table", PsTable)


@pytest.fixture
def tmux(home):
    server = Tmux(home.parent / "socket", home)
    yield server
    server.stop()


def pytest_generate_tests(metafunc):
    if "reach" in metafunc.fixturenames and metafunc.definition.get_closest_marker("also_over_ssh"):
        metafunc.parametrize("reach", ["here", "remote"], indirect=True)


def pytest_collection_modifyitems(items):
    """Dialects do not depend on where tmux is, so a remote one gets the others only in a thorough run."""
    if os.environ.get("TEST_EXAMPLES") != "thorough":
        items[:] = [item for item in items if not re.search(r"\[remote-(?:.*-)?(?:ssh-\w+|zsh|fish|dash)\b", item.name)]


@pytest.fixture
def reach(request, tmux, home):
    """The settings that lead to the test's tmux: directly or, for the core behaviour, also through --ssh."""
    settings = {"socket": tmux.socket, "tmux": BINARY}
    if getattr(request, "param", "here") == "remote":
        settings |= {"ssh": "box", "ssh_config": config_for_this_test(request.getfixturevalue("ssh_config"), home)}
    return settings


@pytest.fixture
def gate(reach):
    return build_gate(Settings(**reach))


@pytest.fixture
def agent(gate):
    with in_process(gate) as connected:
        yield connected


@pytest.fixture
def full(reach, home):
    """An agent with all of our own toolsets."""
    chosen = Settings(
        **reach,
        toolsets="core,layout,fleet",
        state_dir=str(home / "state"),
        agents="mine=cat -n",
    )
    with in_process(build_gate(chosen)) as connected:
        yield connected


@pytest.fixture
def person(tmux, pane):
    attached = Person(tmux)
    yield attached
    attached.leave()


@pytest.fixture
def governed(tmux, home):
    """Connects an agent under a policy: a preset's name, a path, or the text of a file."""
    with ExitStack() as stack:

        def connect(policy, toolsets="core", **options):
            if isinstance(policy, str) and ":" in policy:
                (home / "policy.yaml").write_text(policy)
                policy = home / "policy.yaml"
            chosen = Settings(
                socket=tmux.socket, tmux=BINARY, toolsets=toolsets, policy=str(policy), state_dir=str(home / "state")
            )
            return stack.enter_context(in_process(build_gate(chosen), **options))

        yield connect


@pytest.fixture
def audited(home):
    return lambda: [json.loads(line) for line in (home / "state/audit.jsonl").read_text().splitlines()]


@pytest.fixture
def cli(tmux, home):
    def invoke(*arguments, **options):
        return CliRunner().invoke(
            main, [*tmux.flags, "--state-dir", str(home / "state"), *map(str, arguments)], **options
        )

    return invoke


@pytest.fixture
def pane(tmux):
    return tmux.shell("bash", session="work")


@pytest.fixture(scope="session")
def ssh_config(tmp_path_factory):
    require(SSHD, "sshd")
    with running_sshd(tmp_path_factory.mktemp("sshd")) as config:
        yield config


@pytest.fixture
def ssh(ssh_config):
    """The command that logs in."""
    return f"ssh -F {ssh_config} -t box"


@pytest.fixture
def open_shell(request, tmux, home):
    """Opens a pane with a shell such as `zsh`, or `ssh-zsh` for one behind ssh."""

    def open_pane(name, **options):
        local_name = name.removeprefix("ssh-")
        require(shutil.which(local_name), local_name)
        if name == local_name:
            return tmux.shell(name, **options)
        remote = f"cd {home}; exec env HOME={home} ENV={home}/.shrc LANG=C.UTF-8 {SHELLS[local_name]}"
        return tmux.shell(f"{request.getfixturevalue('ssh')} '{remote}'", **options)

    return open_pane


@pytest.fixture(params=[*SHELLS, *(f"ssh-{name}" for name in SHELLS)])
def shell_name(request):
    return request.param


@pytest.fixture
def shell(open_shell, shell_name):
    return open_shell(shell_name)
