import pytest

from tests.support.tmux import PROMPT

pytestmark = pytest.mark.also_over_ssh


@pytest.mark.parametrize(
    ("tool", "arguments", "explanation"),
    [
        ("tmux_capture_pain", {}, "Did you mean tmux_capture_pane?"),
        ("tmux_capture_pane", {}, "Panes: %0 (bash in 'work')"),
        ("tmux_capture_pane", {"pane_id": "%9"}, "Pane %9 not found. Panes: %0"),
        ("tmux_capture_pane", {"pane_id": "work"}, "such as %3"),
        ("tmux_capture_pane", {"pane": "%0"}, "did you mean pane_id?"),
        ("tmux_capture_pane", {"pane_id": "%0", "lines": -2}, "lines:"),
        ("tmux_capture_pane", {"pane_id": "%0", "session_name": "other"}, "'other' not found"),
        ("tmux_send_keys", {"keys": "x"}, "Give pane_id or session_name"),
        ("tmux_send_keys", {"pane_id": "%9", "keys": "x"}, "not found"),
        ("tmux_send_text", {"pane_id": "%0", "text": "a\0b"}, "NUL"),
        ("tmux_send_text", {"pane_id": "%0", "text": "é" * 600_000}, "1 MB"),
        ("tmux_press_keys", {"pane_id": "%0", "keys": []}, "at least 1"),
        ("tmux_run_command", {"pane_id": "%0"}, "command is required"),
        ("tmux_run_command", {"pane_id": "%0", "command": " "}, "blank"),
        ("tmux_run_command", {"pane_id": "", "command": "true"}, "not a pane id"),
        ("tmux_run_command", {"pane_id": "%0", "command": "true", "timeout": -1}, "timeout:"),
        ("tmux_run_command", {"session_name": "agen", "command": "true"}, "not found"),
        ("tmux_search", {"pattern": "(", "regex": True}, "Bad regex"),
        ("tmux_wait", {"pane_id": "%0", "pattern": "(?=a)", "regex": True}, "no lookaround"),
        ("tmux_wait", {"job": 99}, "Job 99 not found"),
        ("tmux_read_output", {"job": 99}, "Job 99 not found"),
        ("tmux_create_session", {"session_name": "a\nb"}, "control character"),
    ],
)
def test_bad_input_is_explained_and_changes_nothing(agent, tmux, pane, tool, arguments, explanation):
    error = agent.error(tool, **arguments)
    assert explanation in error
    assert len(error) < 500
    assert (tmux.screen(pane), tmux.sessions()) == (PROMPT, ["work"])


def test_null_means_left_out(agent, pane):
    assert agent("tmux_run_command", pane_id=pane, session_name=None, timeout=None, command="true").result == (0, "")
