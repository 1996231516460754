import json
import subprocess
import sys

from click.testing import CliRunner

from tmux_mcp.cli.classify import classify


def test_a_command_is_explained_part_by_part():
    lines = CliRunner().invoke(classify, ["ls && rm -rf data"]).output.splitlines()
    assert lines[0] == "destructive: rm deletes files"
    assert [line.split()[:2] for line in lines[1:]] == [["read", "ls"], ["destructive", "rm"]]


def test_several_words_are_one_command():
    assert CliRunner().invoke(classify, ["git", "push", "--force"]).output.startswith("destructive: git push")


def test_something_to_classify_is_required():
    assert CliRunner().invoke(classify, []).exit_code == 2


def test_bad_lines_keep_the_answers_aligned():
    result = CliRunner().invoke(classify, ["--jsonl"], input=b'"ls"\nnot json\n\n7\n\xff\n"ls\\nrm x"\n')
    answers = [json.loads(line) for line in result.output.splitlines()]
    assert [answer["class"] for answer in answers] == ["read", *["unknown"] * 4, "destructive"]
    assert all(answer["reason"] for answer in answers)


def test_each_line_is_answered_at_once_and_without_the_server_libraries():
    code = (
        "import sys; sys.modules['mcp'] = sys.modules['pydantic'] = None\n"
        "from tmux_mcp.cli.classify import classify; classify(['--jsonl'])"
    )
    with subprocess.Popen([sys.executable, "-c", code], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdin.write(b'"ls"\n')
        process.stdin.flush()
        assert json.loads(process.stdout.readline())["class"] == "read"


def test_a_policy_adds_its_verdict(home):
    lines = ['"rm -f /tmp/x.log"', '"rm -r data"', '"tmux-mcp approve 1"', "not json"]
    result = CliRunner().invoke(classify, ["--jsonl", "--policy", "careful"], input="\n".join(lines))
    verdicts = [json.loads(line)["verdict"] for line in result.output.splitlines()]
    assert verdicts == ["allow", "require_approval", "deny", "require_approval"]
    assert "allow: no rule objects" in CliRunner().invoke(classify, ["--policy", "careful", "ls"]).output
