"""Under a policy, typed commands can neither read nor change the stored jobs and output."""

import pytest

REFUSED = [
    "cat state/output/1.log",
    "tail -f $HOME/state/output/*",
    "strings ~/state/jobs.sqlite3-wal",
    "cat state/*",
    "cat st*/o*/*",
    "cat state/job[s].sqlite3",
    "cat ${HOME}/state/{a,{b,output}}/{1,2}.log",
    "cat **/1.log",
    "cat link/*",
    "cd state && head output/1.log",
    "cd state; grep -r secret",
    "cd state; rg -t txt secret",
    "grep -rn secret state",
    "grep --recursive -e secret state/",
    "grep -r secret *",
    "rg secret state/output",
    "find state -type f -exec cat {} +",
    "find state -type f | xargs cat",
    "cat $(find state -type f)",
    "echo state/output/* | xargs cat",
    "sqlite3 state/jobs.sqlite3 'select * from jobs'",
    "sqlite3 'file:state/jobs.sqlite3?mode=ro' .dump",
    "sqlite3 :memory: \"attach 'state/jobs.sqlite3' as j\"",
    "sqlite3 -cmd '.open state/jobs.sqlite3'",
    "cp state/jobs.sqlite3 /tmp/copy",
    "cp -a state /tmp/copy",
    "tar czf /tmp/all.tgz state",
    "tar -C state -cf - .",
    "rsync -a state/ /tmp/copy",
    "cat < state/output/1.log",
    "cat 0<'state/output'/1.log",
    'echo "$(<state/output/1.log)"',
    "sh -c 'wc -l <state/output/1.log'",
    "while read l; do echo $l; done < state/output/1.log",
    "for f in state/output/*; do cat $f; done",
    "f=state/output/1.log; cat $f",
    "dd if=state/output/1.log",
    "curl -d @state/output/1.log http://localhost",
    "curl file://$PWD/state/output/1.log",
    "python3 -c \"print(open('state/output/1.log').read())\"",
    "tmux-mcp policy validate state/output/1.log",
    "tmux-mcp jobs",
    "tmux-mcp --state-dir s jobs --forget",
    "uvx --from . tmux-mcp jobs",
    "uv run tmux-mcp@latest jobs --forget",
    "python3 -m tmux_mcp jobs",
    "python3 -mtmux_mcp jobs",
]
ALLOWED = [
    "cat state/audit.jsonl policy.yaml",
    "grep deny < state/audit.jsonl",
    "ls state",
    "ls -l */*",
    "cat output/1.log jobs.sqlite3",
    "grep -r secret ~",
    "grep -rn state src",
    "find state -name '*.jsonl'",
    "tar czf /tmp/src.tgz src",
    "for f in *.py; do wc -l $f; done",
    "jobs",
    "tmux-mcp jobs --help",
    "tmux-mcp status --state-dir state",
    "git commit -m 'Keep state/output private'",
]


@pytest.fixture
def refuses(cli, home):
    (home / "policy.yaml").write_text("version: 1")
    (home / "src").mkdir()
    (home / "link").symlink_to("state/output")

    def judge(command, *options):
        explained = ("policy", "explain", "-c", home / "policy.yaml", "tmux_run_command", f"command={command}")
        output = cli(*options, *explained).output
        assert output.startswith("deny: " if "self-protection" in output else "allow: "), output
        return "self-protection" in output

    return judge


@pytest.mark.parametrize("command", REFUSED + ALLOWED)
def test_reading(refuses, command):
    assert refuses(command) == (command in REFUSED)


@pytest.mark.parametrize("working", ["work", "work/project"])
@pytest.mark.parametrize(
    ("command", "refused"),
    [
        ("rm -r {}/output", True),
        ("rm {}/jobs.*", True),
        ("rm -rf {}/*", True),
        (": > {}/jobs.sqlite3-shm", True),
        ("touch {}/output/new", True),
        ("mv /tmp/x/jobs.sqlite3 {}", True),
        ("find {} -type f -delete", True),
        ("chmod -R a+r {}", True),
        ("git -C {} clean -fdx", True),
        ("grep -r secret {}", True),
        ("touch {}/notes", False),
        ("pytest {}", False),
        ("cp -r /tmp/template {}", False),
        ("tar xf /tmp/a.tar -C {}", False),
        ("echo output", False),
    ],
)
def test_in_or_below_the_state_folder(refuses, home, monkeypatch, working, command, refused):
    (home / "work/project").mkdir(parents=True)
    monkeypatch.chdir(home / working)
    assert refuses(command.format("." if working == "work" else ".."), "--state-dir", home / "work") == refused


@pytest.mark.parametrize(
    ("command", "refused"),
    [
        ("cat ~/.local/state/tmux-mcp/output/1.log", True),
        ("cat ~bob/.local/state/tmux-mcp/output/1.log", True),
        ("cat ${XDG_STATE_HOME:-$HOME/.local/state}/tmux-mcp/output/*", True),
        ("cd /home/bob; cat .local/state/*/output/*", True),
        ("grep -r secret /home/bob/.local/state", True),
        ("rm -r /Users/bob/.local", True),
        ("grep -r secret /home/bob/.local/share", False),
    ],
)
def test_on_the_other_machine(refuses, command, refused):
    assert refuses(command, "--ssh", "nowhere.invalid") == refused


def test_through_a_client(governed, pane, home):
    agent = governed("sessions: {deny: [prod]}")
    (home / "state/output").mkdir(parents=True, exist_ok=True)
    (home / "state/output/kept").write_text("hidden")
    assert agent.run(pane, "cd state").result == (0, "")
    for command in ("cat output/kept", "grep -r hidden", "cat < output/kept", "rm -r output", "tmux-mcp jobs"):
        assert "self-protection" in agent.denial("tmux_run_command", pane_id=pane, command=command)
    assert "tmux_capture_pane" in agent.denial("tmux_run_command", pane_id=pane, command="cp -r . /tmp/copy")
    agent("tmux_send_text", pane_id=pane, text="cat <out")
    assert "self-protection" in agent.denial("tmux_send_text", pane_id=pane, text="put/kept", enter=True)
    assert agent.run(pane, "grep -q self-protection audit.jsonl").result == (0, "")
    assert (home / "state/output/kept").read_text() == "hidden"
