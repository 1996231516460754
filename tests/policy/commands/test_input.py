import pytest

from tmux_mcp.policy.commands.classifier import classify_input


@pytest.mark.parametrize(
    ("program", "text", "expected"),
    [
        ("psql", "select * from t;", "read"),
        ("psql", "\\dt", "read"),
        ("psql", "DROP TABLE t;", "destructive"),
        ("mysql", "insert into t values ('drop table t');", "write"),
        ("sqlite3", ".shell rm x", "destructive"),
        ("redis-cli", "GET a", "read"),
        ("redis-cli", "flushall", "destructive"),
        ("mongosh", "show dbs", "read"),
        ("mongosh", "db.a.deleteMany({})", "destructive"),
        ("python3.12", "print('shutil.rmtree(a)')", "unknown"),
        ("python3", "shutil.rmtree('a')", "destructive"),
        ("node", "fs.unlinkSync('a')", "destructive"),
        ("irb", "`rm x`", "destructive"),
        ("vim", "irm -rf x\x1b:wq", "write"),
        ("less", "q", "write"),
    ],
)
def test_input_is_judged_in_the_language_of_its_program(program, text, expected):
    judgement = classify_input(program, text)
    assert judgement.worst.command_class == expected
    assert judgement.parts[0].argv[0] == program
    assert not any(part.opaque for part in judgement.parts)


@pytest.mark.parametrize(
    ("program", "text"),
    [
        ("python", 'os.system("touch x")'),
        ("ipython", "!touch x"),
        ("node", "execSync('touch x')"),
        ("psql", "\\! touch x"),
        ("vim", "\x1b:!touch x\r"),
        ("nvim", ":terminal touch x"),
        ("less", "!touch x"),
    ],
)
def test_a_shell_escape_is_judged_as_shell(program, text):
    assert ("touch", "x") in [part.argv for part in classify_input(program, text).parts]


def test_input_to_another_program_is_unknown():
    [part] = classify_input("gadget", "rm -rf x").parts
    assert (part.argv[0], part.command_class, part.opaque) == ("gadget", "unknown", False)
