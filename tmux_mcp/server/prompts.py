"""Defines the MCP prompts for common tasks. Each is a function whose docstring describes it."""


def run_and_fix(command: str) -> str:
    """Run a command, and fix what makes it fail."""
    return (
        f"Run this with tmux_run_command:\n\n{command}\n\n"
        "If the status is running, go on with tmux_wait. If it fails, find the first real error, with "
        "tmux_read_output if lines were omitted. Fix the cause, and run it again until the exit code is 0."
    )


def start_server(command: str, ready_text: str = "") -> str:
    """Start a server in a window of its own, and wait until it is up."""
    sign = f"wait_for set to {ready_text!r}" if ready_text else "a short timeout, then tmux_wait with idle"
    return (
        f"Start this with tmux_run_command, with a name for its pane (such as dev) and {sign}:\n\n{command}\n\n"
        "Tell me its address and its pane, and leave it running. If it ends instead, tell me why."
    )


def explain_pane(pane_id: str) -> str:
    """Explain what is happening in a pane, without touching it."""
    return (
        f"Read pane {pane_id} with tmux_capture_pane, adding scrollback if you need it. Tell me what is running, "
        "whether it is stuck or has failed, and what you would do next. Type nothing there."
    )


def work_in_parallel(tasks: str) -> str:
    """Run several tasks side by side, and gather the results. Needs the fleet toolset."""
    return (
        f"Start one titled pane for each of these tasks with tmux_launch:\n\n{tasks}\n\n"
        "Wait for them with tmux_wait and pane_ids, read them with tmux_read_panes, and sum up each. "
        "Pass any permission question on to me; do not answer it yourself."
    )


PROMPTS = (run_and_fix, start_server, explain_pane, work_in_parallel)
