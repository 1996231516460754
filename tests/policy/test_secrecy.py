"""`redact: true`, through the gate."""

from tests.support.tmux import until

TOKEN = "ghp_" + "a1B2c3D4e5" * 3 + "F6g7H8"
KEY_LINE = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7VJTUt9Us8cKj"
KEY = "-----BEGIN {0}-----\n{1}\n{1}\n{1}\n-----END {0}-----\n".format("PRIVATE" + " KEY", KEY_LINE)
COMMIT = "3f2a9c1d" * 5


def test_no_reply_and_no_file_has_the_secret(governed, tmux, pane, home):
    (home / "key").write_text(KEY)
    agent = governed("careful")
    ran = agent.run(pane, f"cat key; echo {'.' * 60} {TOKEN} {COMMIT}; echo 'DB_PASSWORD=hunter2\"x'")
    assert COMMIT in ran.text
    replies = [
        ran,
        agent("tmux_capture_pane", pane_id=pane, lines=-1),
        agent("tmux_wait", job=ran.job),
        agent("tmux_read_output", job=ran.job, start_line=3, max_lines=1),
        agent("tmux_read_output", job=ran.job, start_line=6, start_char=70),
        agent("tmux_read_output", job=ran.job, pattern="."),
        agent("tmux_search", pattern=".", regex=True),
        agent.attempt("tmux_run_command", pane_id=pane, command=f"rm -rf {TOKEN}"),
        agent("tmux_send_text", pane_id=pane, text=f"echo {TOKEN}"),
        agent.attempt("tmux_run_command", pane_id=pane, command="true"),
    ]
    assert replies[6].json
    assert agent("tmux_search", pattern=TOKEN[:10]).json == []
    agent("tmux_list_jobs")
    tmux("pipe-pane", "-t", pane)  # the pane's own log is as it was printed, and goes with its pipe
    until(lambda: not list(home.glob("state/output/pane-*")))
    assert COMMIT in next(home.glob("state/output/job-*")).read_text()
    stored = b"".join(path.read_bytes() for path in (home / "state").rglob("*") if path.is_file()).decode(
        errors="replace"
    )
    for text in [stored, *(reply.raw for reply in replies)]:
        assert not [secret for secret in (TOKEN[10:25], KEY_LINE[:20], "hunter2") if secret in text]


def test_redaction_is_off_unless_asked_for(governed, pane):
    assert governed("recommended").run(pane, f"echo {TOKEN}").text == TOKEN
