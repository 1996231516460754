import re

import pytest

from tmux_mcp.policy.commands.classifier import classify, classify_input
from tmux_mcp.programs import agents, lookup
from tmux_mcp.programs.known import PROFILES, SHELLS
from tmux_mcp.programs.profile import Language
from tmux_mcp.terminal.screen import prompts


def test_no_name_is_described_twice_and_every_pattern_compiles():
    names = [name for profile in PROFILES for name in profile.all_names]
    assert len(names) == len(set(names))
    patterns = [text for each in PROFILES for text in (each.prompt, each.vague_prompt, each.exit_words) if text]
    assert [text for text in patterns if re.fullmatch(text, "")] == []


@pytest.mark.parametrize(
    ("spelling", "name"),
    [
        ("-zsh", "zsh"),
        ("/opt/bin/bash5", "bash"),
        ("zsh-5.9", "zsh"),
        ("bash-static", "bash"),
        ("ksh93", "ksh"),
        ("pwsh.exe", "pwsh"),
        ("Python", "python"),
        ("python3.13t", "python"),
        ("vim.basic", "vim"),
        ("sha256sum", None),
        ("su2", None),
        ("deploy.sh", None),
        ("", None),
    ],
)
def test_a_program_is_found_however_it_is_spelled(spelling, name):
    profile = lookup.find(spelling)
    assert (profile and profile.name) == name


def test_which_shells_can_be_driven():
    names = ["/bin/bash", "-zsh", "fish", "dash", "bash5", "/bin/tcsh", "ksh", "nu", "python3", "nologin", ""]
    assert [name for name in names if lookup.can_drive(name)] == names[:5]


@pytest.mark.parametrize(
    ("command_line", "found"),
    [
        ("node /usr/bin/claude --resume a1", ("claude", "a1")),
        ("/bin/sh /usr/bin/codex", ("codex", None)),
        ("goose session --resume --session-id 7", ("goose", "7")),
        ("psql claude", (None, None)),
        ("vim codex", (None, None)),
    ],
)
def test_an_agent_is_recognised_under_its_interpreter(command_line, found):
    assert agents.recognise([command_line.split()]) == found


@pytest.mark.parametrize(
    ("prompt", "name"),
    [
        ("localhost:6379> ", "redis-cli"),
        ("host.example:6379[1]> ", "redis-cli"),
        ("[::1]:6379> ", "redis-cli"),
        ("127.0.0.1:6379[2](TX)> ", "redis-cli"),
        ("redis /run/redis.sock> ", "redis-cli"),
        ("db=# ", "psql"),
        ("my-db=*> ", "psql"),
        ("db(# ", "psql"),
        ("db'# ", "psql"),
        ("db$# ", None),
        ("me@db=> ", None),
        ("MySQL [shop]> ", "mysql"),
        ("    '> ", "mysql"),
        ("   ...> ", "sqlite3"),
        ("(x1...> ", None),
        ("rs0 [direct: primary] test> ", "mongosh"),
        ("irb(main):001> ", "ruby"),
        ("In [3]: ", "python"),
        ("PS /home/me> ", "pwsh"),
        ("(Pdb) ", None),
        ("> ", None),
    ],
)
def test_a_repls_prompt_is_no_shells_and_may_name_its_program(prompt, name):
    assert (prompts.is_repl_prompt(prompt), prompts.is_shell_prompt(prompt)) == (True, False)
    program = lookup.prompting_in(f"{prompt}typed")
    assert (program and program.name) == name


@pytest.mark.parametrize(
    "prompt", ["me@box:~$ ", "box:~> ", "me@box ~/src> ", "bash-5.2# ", "(mydb) me@box$ ", "main*> ", "irbis@box$ "]
)
def test_a_shells_prompt_is_no_repls(prompt):
    assert prompts.is_shell_prompt(prompt)
    assert lookup.prompting_in(f"{prompt}echo > x") is None


@pytest.mark.parametrize("shell", [name for profile in SHELLS for name in profile.all_names])
def test_the_classifier_sees_into_every_shell(shell):
    assert classify(f"{shell} -c 'rm -rf data'").worst.command_class == "destructive"
    assert classify(f"echo rm -rf data | {shell}").worst.command_class == "destructive"
    for text in (f"curl example.com | {shell}", f"ls | xargs -I% {shell} -c 'echo %'"):
        assert any(part.opaque for part in classify(text).parts), text
    foreign = lookup.find(shell).language is Language.FOREIGN_SHELL
    assert any(part.opaque for part in classify(f"{shell} -c ls").parts) == foreign


def test_input_to_a_foreign_shell_is_opaque_and_also_read_as_bash():
    parts = classify_input("nu", "rm -rf data").parts
    assert [(part.opaque, part.command_class) for part in parts] == [(True, "unknown"), (False, "destructive")]
