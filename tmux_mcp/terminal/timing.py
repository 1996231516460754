"""Every duration that the terminal core goes by, in seconds."""

from dataclasses import dataclass

# Keeping up with a pane
HOLD_SECONDS = 60.0  # a pane's output is followed this long after the last call, so that a later wait misses nothing
CLOSED_PANE_CHECK = 30  # holds between checks that a pane which nobody uses still exists
SCREEN_LIFETIME = 20.0  # of an observation that is reused because the pane has printed nothing
END_MARK_GRACE = 0.3  # an end mark may still be on its way when the prompt shows
LOG_PATIENCE = 3.0  # for a log that lags to catch up, before a reply says that output is missing
SYNC_AGAIN = 0.5  # between the marks that test whether it has
RECHECK = 0.02  # between observations, while a change is due any moment
LOCK_RETRY_SOONEST, LOCK_RETRY_LATEST = 0.002, 0.05  # for a pane that another server has locked

# Keeping jobs
KEEP_OUTPUT = 86_400  # unless --keep-output says otherwise
AFTER_REPLY = 0.002  # from a job's end until its result is stored
SWEEP = 600  # between removals of what is past its time

# Before a command
SHORTEST_WAIT_FOR_PROMPT = 5.0  # even for a call with no time to wait for its command
SHELL_STARTUP = 60.0  # a shell this young may still be reading its start-up files
PROMPT_HOOK = 3.0  # from a command's end mark to the next prompt
SLOW_PROMPT_HOOK = 15.0  # the same, where the shell would announce its prompt
PROMPT_GRACE = 0.5  # for a prompt to come, before a busy pane is refused
PROMPT_DRAWN = 0.03  # quiet after which a new prompt is taken to be complete
PROMPT_NEVER_QUIET = 1.0  # a prompt with a clock in it is accepted after this
PROMPT_IN_DOUBT = 2.0  # a prompt that a job shows, or one with unread keys, is refused after this
RELAYED_JOB_QUIET = 0.4  # behind a relay, a prompt may be the running job's own until it has been this quiet
PROBE_ECHO = 3.0  # for the shell to show a key that tests whether its line is empty

# Starting a command
COMMAND_START = 5.0  # from typing to the start mark
START_POLL = 0.01  # between observations, where the start mark shows on the screen
START_RECHECK = 0.1  # the same, where it comes in the output
RELAY_BYTES_PER_SECOND = 50_000  # the least that a script is assumed to travel at

# Typing
BURST_PAUSE = 0.15  # longer than the window in which a TUI takes Enter for part of a paste
INPUT_DRAIN = 2.0  # for a program to read what was typed
INPUT_DRAIN_POLL = 0.005
NEXT_LINE = 5.0  # for a REPL's prompt, before the lines that follow are typed ahead
OTHER_PROMPT = 0.4  # quiet after which unfinished text is taken for one, as in gdb's `define`
ANSWER_QUIET = 1.0  # ends the wait for an answer from a program that shows no prompt
LINE_QUIET, RELAYED_LINE_QUIET = 0.15, 0.5  # after which the screen is taken to show the line being edited
LINE_SETTLE = 3.0  # the longest wait for that
INPUT_HELD = 0.4  # for a full-screen program to answer; curses holds a click for a sixth of a second
ESCAPE_HELD = 1.2  # the same for Escape, which curses and vim hold for a second, as it may begin another key
SUGGESTION_DRAWN = 0.04  # from grey text until the cursor has gone back before it, if it is a suggestion

# Launching programs
LAUNCH_SHELL = 30.0  # for a new pane's shell to prompt
LAUNCH_READY = 30.0  # for a program in a grid to take its prompt
LAUNCH_DRAWN = 0.7  # quiet after which a program has drawn its input box
LAUNCH_POLL = 0.05

# Coding agents
AGENT_STARTUP = 120.0  # an agent this young may still be starting
AGENT_DEAF = 5.0  # an agent with nothing to do has shown input by now, or never will
AGENT_REDRAWS = 1.0  # for an input box that is gone to come back
AGENT_TAKES_UP = 3.0  # from a prompt's leaving the box until the agent shows that it works
PAGE_DRAWN, PAGE_STILL = 0.04, 0.6  # quiet after which a page is taken to be whole, or not to move at all
CALL_SHOWN = 1.0  # for an agent to show the call that it is making


@dataclass(frozen=True)
class WaitTiming:
    """When a wait observes its pane, and how long a state must last to end it."""

    soonest_look: float = 0.02  # after output stops
    latest_look: float = 0.25  # while output flows
    latest_poll: float = 0.1  # where only the screen shows the output
    rarest_look: float = 2.0  # in a pane that has long been quiet
    quiet_when_sure: float = 0.04  # the operating system vouches for the state
    quiet_when_unsure: float = 0.4  # only the screen suggests it
    fullscreen_settles: float = 0.5  # `top` never goes quiet
    agent_settles: float = 0.5  # an agent looks ready between two queued prompts
    agent_unknown: float = 2.0  # after which an agent with no state is judged like any other program
