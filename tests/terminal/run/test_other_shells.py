"""Commands in tcsh, nushell and xonsh. These are slow to start, so each test tries many things in one pane."""

import shutil
from typing import NamedTuple

import pytest

from tests.support.needs import require
from tests.support.other_shells import furnished, relayed
from tests.support.tmux import PROMPT, until
from tmux_mcp.terminal.shell import tcsh
from tmux_mcp.terminal.shell.endings import Ending
from tmux_mcp.terminal.shell.markers import Markers
from tmux_mcp.terminal.shell.registry import FOREIGN_SHELLS, SHELLS


class Syntax(NamedTuple):
    assign: str  # 7 to x
    show: str  # x
    loop: str  # prints 1 and 2
    long: str  # puts %s in the file `long`
    bad: tuple[str, ...]
    say: str = "echo"


SYNTAX = {
    "tcsh": Syntax(
        "set x = 7",
        "echo $x",
        "foreach i (1 2)\n\techo $i\nend",
        "cat >long <<END\n%s\nEND",
        ("echo 'open", "echo $unset", "foreach i (1 2); echo $i; end"),
    ),
    "nushell": Syntax(
        "let x = 7",
        "$x",
        "for i in [1 2] {\n\tprint $i\n}",
        "'%s\n' | save long",
        ("echo 'open", "if true {"),
        say="print",
    ),
    "xonsh": Syntax(
        "x = 7",
        "x",
        "for i in (1, 2):\n\tprint(i)",
        "__import__('pathlib').Path('long').write_text('''%s\n''')",
        ("echo 'open",),
    ),
}
EACH_SHELL = pytest.mark.parametrize("name", SYNTAX)


@pytest.fixture
def start(request, tmux, home):
    def open_pane(name, way="here"):
        command = furnished(home, name)
        if way == "ssh":
            command = f"{request.getfixturevalue('ssh')} 'cd {home}; exec {command}'"
        return tmux.shell(relayed(command) if way == "script" else command, size=(80, 40))

    return open_pane


@EACH_SHELL
@pytest.mark.parametrize("way", ["here", "ssh"])
def test_output_exit_codes_and_state_are_true(agent, tmux, home, start, name, way):
    pane, syntax = start(name, way), SYNTAX[name]
    first = agent.run(pane, "sh -c 'printf unfinished; exit 3'")
    assert (first.result, first.facts["shell"]) == ((3, "unfinished"), name)
    odd = "a!b !! #c\té✓"
    assert agent.run(pane, f"{syntax.say} '{odd} \"q\"' # it's a comment!").result == (0, f'{odd} "q"')
    (home / "sub").mkdir()
    assert agent.run(pane, f"cd sub\n{syntax.assign}").facts["cwd"] == str(home / "sub")
    for bad in syntax.bad:
        code, text = agent.run(pane, bad).result
        assert (code, bool(text)) == (1, True), bad
    assert agent.run(pane, syntax.loop).result == (0, "1\n2")
    assert agent.run(pane, f"{syntax.say} a\nexit 4\n{syntax.say} b").result == (4, "a")

    # Few lines, as xonsh's parser takes a time that grows with their square.
    text = "\n".join(f"{number} a!b #c\té" * 900 for number in range(10))
    assert agent.run(pane, syntax.long % text).result[0] == 0
    assert (home / "sub/long").read_text() == text + "\n"

    job = agent.run(pane, f"sh -c 'echo $((6*7)); exec sleep 60'; {syntax.say} late", wait_for="42").job
    agent.press(pane, "C-c")
    code, text = agent("tmux_wait", job=job).result
    assert (code, "late" in text.splitlines()) == (130, False)
    assert agent.run(pane, syntax.show).result == (0, "7")
    assert agent.run(pane, "exit").status == "pane_exited"


@EACH_SHELL
@pytest.mark.parametrize("way", ["here", "script"])
def test_the_person_sees_only_the_command_and_keeps_their_line(agent, tmux, home, start, name, way):
    pane = start(name, way)
    agent.run(pane, "echo hi")
    shown = f"{PROMPT} echo hi\nhi\n{PROMPT}"
    until(lambda: tmux.screen(pane) == shown)

    tmux("send-keys", "-t", pane, "Up")
    until(lambda: tmux.screen(pane) == f"{shown} echo hi")
    tmux.type(pane, "gh-", enter=False)
    tmux.shows(pane, "echo high-")
    assert "half-typed" in agent.error("tmux_run_command", pane_id=pane, command="touch made")
    tmux.type(pane, "five")
    tmux.shows(pane, "\nhigh-five\n")
    assert not (home / "made").exists()


@pytest.mark.parametrize(("outer", "fact"), [("bash", None), ("fish", "fish")])
def test_the_shell_behind_a_relay_may_change(agent, tmux, home, outer, fact):
    require(shutil.which(outer), outer)
    pane = tmux.shell(relayed(outer), size=(80, 40))
    for name in ("tcsh", "nushell"):
        tmux.type(pane, f"clear; {furnished(home, name)}; echo left {name}")
        until(lambda: tmux.screen(pane) == PROMPT)
        assert agent.run(pane, "echo in").facts["shell"] == name
        until(lambda: tmux.screen(pane).endswith(f"in\n{PROMPT}"))
        tmux.type(pane, "exit")
        tmux.shows(pane, f"left {name}\n{PROMPT}")
    back = agent.run(pane, "echo back")
    assert (back.result, back.facts.get("shell")) == ((0, "back"), fact)
    until(lambda: tmux.screen(pane).endswith(f"left nushell\n{PROMPT} echo back\nback\n{PROMPT}"))


@pytest.mark.parametrize("name", ["bash", "zsh", "dash", "tcsh", "nushell"])
def test_a_hello_line_does_nothing_in_another_shell(tmux, open_shell, start, name):
    pane = start(name) if name in SYNTAX else open_shell(name)
    for shell in (each for each in FOREIGN_SHELLS if each.dialect != name):
        markers = Markers(visible=True)
        tmux.type(pane, shell.remote_line(markers))
        tmux.shows(pane, markers.nonce)
        tmux.type(pane, f"sh -c 'echo $0 $((6*7))' {shell.dialect}")
        tmux.shows(pane, f"{shell.dialect} 42")
        assert not any(map(markers.on_line, tmux.screen(pane, "-S-").splitlines()))


@pytest.mark.parametrize("name", ["tcsh", "nushell"])
def test_keys_that_get_in_front_of_our_line_do_not_run(tmux, home, start, name):
    pane, shell = start(name), SHELLS[name]
    (home / "script").write_text("[]" if name == "nushell" else "")
    for line in (shell.local_line(home / "script"), shell.remote_line(Markers(visible=False))):
        before = tmux.screen(pane)
        tmux.type(pane, f"touch made{line}")
        # nushell drops what is typed ahead
        until(lambda: (now := tmux.screen(pane)) != before and now.endswith(PROMPT))  # noqa: B023
    tmux.type(pane, "sh -c 'echo $((6*7))'")
    tmux.shows(pane, "\n42\n")
    assert not (home / "made").exists()


def test_tcsh_keeps_the_persons_aliases_and_settings(agent, tmux, home, start):
    settings = "set noclobber backslash_quote tperiod=30\nalias periodic 'set seen = \"a b\"'\nalias say 'echo \\!*'"
    (home / ".tcshrc").write_text(f"set prompt='{PROMPT} '\n{settings}\n")
    pane = start("tcsh")
    assert agent.run(pane, "echo $unset").result[0] == 1
    assert agent.run(pane, "say $status a#b").result == (0, "1 a#b")
    until(lambda: tmux.screen(pane).endswith(PROMPT))
    tmux.type(pane, "clear; echo $tperiod; alias periodic; (alias; set) | grep -c '^_tmux'")
    until(lambda: tmux.screen(pane) == f'30\nset seen = "a b"\n0\n{PROMPT}')


def test_nushell_with_a_prompt_of_two_rows_and_at_a_question(agent, tmux, start):
    pane = start("nushell")
    tmux.type(pane, f'$env.PROMPT_COMMAND = {{|| "top\\n{PROMPT}" }}; clear; print kept')
    until(lambda: tmux.screen(pane) == f"kept\ntop\n{PROMPT}")
    agent.run(pane, "echo hi")
    until(lambda: tmux.screen(pane) == f"kept\ntop\n{PROMPT} echo hi\nhi\ntop\n{PROMPT}")

    tmux.type(pane, "$'[(input `Name> `)]'")
    until(lambda: tmux.screen(pane).endswith("\nName>"))
    assert "was not typed" in agent.error("tmux_run_command", pane_id=pane, command="echo no")
    tmux.type(pane, "Ada")
    tmux.shows(pane, "[Ada]")


def test_a_launch_finds_its_program_in_tcsh(full, tmux, home, pane):
    tmux("set", "-g", "default-command", f"exec {furnished(home, 'tcsh')}")
    full("tmux_launch", session_name="a", panes=[{"command": "touch made"}])
    until((home / "made").exists)
    assert "not installed" in full.error("tmux_launch", session_name="b", panes=[{"command": "no-such-program"}])


def test_fish_is_named_too(agent, open_shell):
    assert agent.run(open_shell("fish"), "true").facts["shell"] == "fish"


@pytest.mark.parametrize(
    ("command", "sourced"),
    [
        ("echo a!b 'c!' \"$!\"", "echo a\\!b 'c\\!' \"$!\""),
        ("if (! $a && $b != 1 && $c !~ d) echo $! $#e ${#f} \\!", None),
        ("echo a#b # it's!x", "echo a\\#b # it's!x"),
        ("cat <<'E' >f\n!a#b'\nE\n'E'\n!c", "cat <<'E' >f\n!a#b'\nE\n'E'\n\\!c"),
    ],
)
def test_what_is_escaped_for_tcsh(command, sourced):
    assert tcsh.as_sourced(command) == (sourced or command)


@pytest.mark.parametrize(
    ("name", "command", "ending"),
    [
        ("tcsh", "ls; logout", Ending.BY_ACCIDENT),
        ("tcsh", "exec bash", Ending.REPLACES),
        ("tcsh", "echo '; logout' # ; logout", Ending.NONE),
        ("nushell", "if true { exit 1 }", Ending.BY_ACCIDENT),
        ("nushell", "# don't\nexit 1 # won't", Ending.BY_ACCIDENT),
        ("nushell", '$"(exit 1)"', Ending.BY_ACCIDENT),
        ("nushell", "sh -c 'ls; exit 1'; {exit: 1, exit_code: 2}", Ending.NONE),
        ("xonsh", "exit()", Ending.LEAVES),
        ("xonsh", "xexec bash", Ending.REPLACES),
        ("xonsh", "exec ('x = 1'); exit 1", Ending.NONE),
    ],
)
def test_what_would_end_the_shell(name, command, ending):
    assert SHELLS[name].ending_of(command) is ending
