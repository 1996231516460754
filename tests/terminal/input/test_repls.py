"""Text keeps its meaning in a real REPL, and the reply is its answer, at the next prompt."""

import re
import sys
from pathlib import Path

import pytest

from tests.support.other_shells import relayed
from tests.support.redis_server import PASSWORD, running_redis
from tests.support.repls import command_for, running_postgres
from tests.support.tmux import PROMPT, until

CHAT = Path(__file__).parents[2] / "support/chat.py"
PYTHONS = ["python", "python3.13", "ipython"]
PROMPTS = r">>>|In \[\d+\]:|\(Pdb\)|>|irb\S*>|\(gdb\)|sqlite>|postgres=#|redis \S+>|\$ in \[\d\]="
HERE_AND_RELAYED = pytest.mark.parametrize("way", ["here", "relayed"])


@pytest.fixture(scope="session")
def postgres():
    with running_postgres() as folder:
        yield folder


@pytest.fixture
def start(request, tmux, home):
    """Starts it as the person would have, before any server follows the pane."""

    def started(name, way="here"):
        command = command_for(name)
        if name == "psql":
            command += f" -h {request.getfixturevalue('postgres')} -U postgres"
        if name == "redis-cli":
            serving = running_redis(home)
            command += f" --no-auth-warning -a {PASSWORD} -s {serving.__enter__().socket}"
            request.addfinalizer(lambda: serving.__exit__(None, None, None))
        pane = tmux.start(relayed(command) if way == "relayed" else f"exec {command}")
        until(lambda: re.fullmatch(PROMPTS, tmux.screen(pane).rpartition("\n")[2]))
        return pane

    return started


def answer(reply):
    """Without the prompt that must end it."""
    *lines, prompt = re.sub(r"(?<=\d)(?=\(gdb\)$)", "\n", reply.text).split("\n")
    assert reply.status == "needs_input" and re.fullmatch(PROMPTS, prompt), reply.raw
    return re.sub(r"Out\[\d+\]: ", "", "\n".join(lines)).strip()


@HERE_AND_RELAYED
@pytest.mark.parametrize("name", PYTHONS)
def test_python(agent, start, name, way):
    pane = start(name, way)
    for text, expected in [
        ("t = 0\nfor i in range(3):\n    t += i\nt *= 10", ""),
        ("t", "30"),
        ("def f(x):\n\ty = '''a\n\nb\tc'''\n\n\treturn y * x", ""),
        ("f(1)", r"'a\n\nb\tc'"),
        ("x\t= r'é\t' + f'\t{t}'; x", r"'é\t\t30'"),
        ("\n".join(f"v{n} = {n}" for n in range(70)) + "\nprint(v0 + v69)", "69"),
        ("import time; print('Loading... ', end='', flush=True); time.sleep(1.1); print(6*7)", "Loading... 42"),
        (f"len('{'x' * 200}')", "200"),
    ]:
        assert answer(agent.submit(pane, text)) == expected


@pytest.mark.parametrize("name", PYTHONS)
def test_a_block_that_is_sent_line_by_line(agent, start, name):
    pane = start(name)
    for line in ("for t in range(3):", "    if t:", "        t += 5", "    t *= 10"):
        reply = agent.submit(pane, line)
        assert (reply.status, reply.facts["prompt"], reply.text.strip(" :")) == ("needs_input", "continuation", "...")
    assert "prompt" not in agent.submit(pane, "").facts
    assert answer(agent.submit(pane, "t")) == "70"


CONVERSATIONS = {
    "pdb": [("x = 6\np x * 7\np 'a\tb'", "42\n'a\\tb'"), ("import time; time.sleep(1.3); print(1)", "1")],
    "node": [
        ("'> '", "'> '"),
        ("let t = 0\nfor (const i of [1, 2]) {\n\tt += i\n}\nt *= 10", "undefined\n3\n30"),
        ("let w = 5\n  - 2\nw", "3"),
        ("console.log('a\\n'.repeat(80) + 'b')", "a\n" * 80 + "b\nundefined"),
        ("[1, 2]\n  .length", "2"),
        ("[1, 2]\n  .map(n => n * 2)\n  .join('\t')", r"'2\t4'"),
    ],
    "irb": [
        ("t = 0\n3.times do |i|\n  t += i\nend\nt * 10", "=> 30"),
        ("[1, 2]\n\t.sum", "=> 3"),
        ("puts [1] * 60", "1\n" * 60 + "=> nil"),
        ("print 'x'", "x=> nil"),  # on the screen's last row
    ],
    "gdb": [
        ("output 1", "1"),
        ("output 2", "2"),
        ("p 6*7\np $ + 1", "$1 = 42\n$2 = 43"),
        ("p 1\n", "$3 = 1"),
        ("shell sleep 1.3; echo late", "late"),
    ],
    "sqlite3": [("select hex('x\ty');", "780979"), (".mode csv\nselect 1,\n2;", "1,2")],
    "psql": [("\\a\n\\t\nselect ascii('\t'),\n2;", "Output format is unaligned.\nTuples only is on.\n9|2")],
    "redis-cli": [("set a 41\nincr a", "OK\n(integer) 42"), ("blpop none 1", "(nil)\n(1.00s)")],
}


@HERE_AND_RELAYED
@pytest.mark.parametrize("name", CONVERSATIONS)
def test_other_repls(agent, start, name, way):
    pane = start(name, way)
    for text, expected in CONVERSATIONS[name]:
        assert re.sub(r"\(1\.\d+s\)", "(1.00s)", answer(agent.submit(pane, text))) == expected


@pytest.mark.parametrize(
    ("name", "text"), [("sqlite3", "select 1"), ("psql", "select (1"), ("node", "if (1) {"), ("irb", "if true")]
)
def test_a_continuation_prompt_is_named(agent, start, name, text):
    assert agent.submit(start(name), text).facts["prompt"] == "continuation"


@pytest.mark.parametrize(("name", "text"), [("redis-cli", "set a 'x\ty'"), ("irb", "set = <<E\n\tx\nE")])
def test_a_tab_that_would_be_lost_is_refused(agent, tmux, start, name, text):
    pane = start(name)
    assert r"\t" in agent.error("tmux_send_text", pane_id=pane, text=text, enter=True)
    assert "set" not in tmux.screen(pane)


def test_a_line_that_reads_input_gets_the_lines_after_it(agent, start):
    assert answer(agent.submit(start("python"), "input().upper()\nada")) == "'ADA'"


@HERE_AND_RELAYED
def test_an_unknown_repl_is_known_by_its_last_prompt(agent, tmux, home, way):
    (home / "calc").write_text(
        "n=1; while printf '$ in [%s]= ' $n && read -r l; do sleep 1.3; echo $(($l)); n=$((n+1)); done"
    )
    pane = tmux.start(relayed("dash calc") if way == "relayed" else "exec dash calc")
    tmux.shows(pane, "[1]=")
    assert answer(agent.submit(pane, "6 * 7")) == "42"


def test_lines_go_on_at_a_prompt_that_was_not_shown_before(agent, start):
    assert answer(agent.submit(start("gdb"), "define two\np 2\nend\ntwo", timeout=4)).endswith("$1 = 2")


def test_a_block_keeps_its_meaning_with_send_keys(agent, start):
    pane = start("python3.13")
    agent("tmux_send_keys", pane_id=pane, keys="t = 0\nfor i in range(3):\n    t += i\nt *= 10")
    assert agent("tmux_wait", pane_id=pane).status == "needs_input"
    assert answer(agent.submit(pane, "t")) == "30"


def test_leaving_a_repl_ends_its_job(agent, pane):
    assert agent.run(pane, command_for("python")).status == "needs_input"
    assert answer(agent.submit(pane, "6 * 7")) == "42"
    assert agent.submit(pane, "exit(3)").facts["exit_code"] == "3"


def test_a_policy_judges_a_block_and_leaves_its_meaning(governed, start):
    agent, pane = governed("careful"), start("python3.13")
    agent.submit(pane, "t = 0\nfor i in range(3):\n\tt += i\nt *= 10")
    assert answer(agent.submit(pane, "t")) == "30"
    agent.denial("tmux_send_text", pane_id=pane, text="import shutil\nshutil.rmtree('none')", enter=True)


@HERE_AND_RELAYED
@pytest.mark.parametrize(("paste", "messages"), [(None, ["a\\nb\\tc\\nd"]), (False, ["a", "b\\tc", "d"])])
def test_a_chat_program_gets_one_message(agent, tmux, way, paste, messages):
    command = f"{sys.executable} {CHAT}"
    pane = tmux.start(relayed(command) if way == "relayed" else f"exec {command}")
    tmux.shows(pane, "you:")
    assert re.findall("message '(.*)'", agent.submit(pane, "a\nb\tc\nd", paste=paste).text) == messages


@HERE_AND_RELAYED
def test_keys_for_vim_and_a_shell_stay_keys(agent, tmux, home, way):
    pane = tmux.shell(relayed("bash") if way == "relayed" else "bash")
    (home / "notes.txt").write_text("one\ntwo\n")
    agent.submit(pane, "vim -u NONE -N not\t\n")
    tmux.shows(pane, "two")
    agent.submit(pane, ":1d\n:wq")
    until(lambda: tmux.screen(pane).endswith(PROMPT))
    assert (home / "notes.txt").read_text() == "two\n"


def test_an_enter_that_the_program_ignores_is_reported(agent, tmux):
    pane = tmux.start("stty -icanon -echo igncr; printf 'chat> '; exec cat")
    tmux.shows(pane, "chat>")
    assert agent.submit(pane, "hello").facts["note"] == "enter_had_no_effect"


@pytest.mark.parametrize("name", ["python3.13", "ipython"])
def test_a_wrapped_echo_is_no_match(agent, start, name):
    code = f"import time; x = '{'x' * 90}'; time.sleep(0.3); print('done %d' % (6 * 7))"
    assert agent.submit(start(name), code, wait_for="done").text.startswith("done 42")


def test_the_echo_in_a_full_screen_program_is_no_match(agent, tmux):
    pane = tmux.start("exec vim -u NONE -N -c 'set number tw=30' -c startinsert")
    tmux.shows(pane, "~")
    prose = "when all of the tests have passed, say DONE and stop there"
    assert agent.submit(pane, prose, wait_for="DONE", timeout=0.6).status != "matched"


@pytest.mark.parametrize("name", ["bash", "ssh-bash"])
def test_the_rest_of_a_block_does_not_reach_the_shell_after_a_crash(agent, open_shell, home, name):
    pane = open_shell(name)
    agent.run(pane, "sqlite3")
    assert agent.submit(pane, ".shell kill -9 $PPID\ntouch astray").facts["unsent_lines"] == "1"
    agent.run(pane, "sqlite3")
    agent.submit(pane, ".quit\ntouch meant")
    until((home / "meant").exists)
    assert not (home / "astray").exists()


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("psql", "select generate_series(1, 100);\nselect 2;"),
        ("gdb", "help all\np 2"),
        ("gdb", "break nowhere\np 2"),
    ],
)
def test_the_rest_of_a_block_does_not_reach_a_pager_or_a_question(agent, start, name, text):
    assert agent.submit(start(name), text).facts["unsent_lines"] == "1"


def test_a_block_at_the_plain_prompt_runs_as_a_file_would(agent, start):
    pane = start("python")
    assert agent.submit(pane, "name = input('Name: ')\nprint('hi', name)").text == "Name:"
    assert answer(agent.submit(pane, "ada")).endswith("hi ada")
    assert "ZeroDivisionError" in agent.submit(pane, "z = 1\n1 / 0\nz = 2").text
    assert answer(agent.submit(pane, "s = '''a\n b'''\nif z:\n\tz += 1\nz\ns")) == "2\n'a\\n b'"


def test_a_local_redis_cli_is_no_guess(agent, start):
    assert "guess" not in agent.submit(start("redis-cli"), "ping").facts


def test_a_cell_magic_runs_in_one_call(agent, start):
    assert answer(agent.submit(start("ipython"), "%%sh\necho a\necho b")) == "a\nb"
