"""What a pane is doing, from observations of real programs."""

from dataclasses import replace

import pytest

from tests.support.observations import SCENES, observed, showing
from tmux_mcp.terminal.screen.state import Activity, detect_state, wants_secret

ACTIVITIES = {
    Activity.PROMPT: "bash; bash, half typed; bash, open quote; zsh; zsh, open quote; fish; dash; busybox; "
    "tcsh; relayed bash; relayed tcsh; nested tmux",
    Activity.BUSY: "sleep; relayed sleep; relayed bash, half typed",
    Activity.QUESTION: "fish, read; dash, read; mksh; cat; question; python; node; sqlite3; redis-cli; gdb; "
    "relayed question; relayed python; relayed node; relayed sqlite3; relayed redis-cli; relayed gdb; "
    "relayed tcsh, bare prompt",
    Activity.SECRET: "password; relayed password",
    Activity.FULLSCREEN: "vim; less; less -X; relayed vim; relayed less",
}
EXPECTED = {scene: activity for activity, scenes in ACTIVITIES.items() for scene in scenes.split("; ")}


@pytest.mark.parametrize("scene", SCENES)
def test_the_activity(scene):
    observation = observed(scene)
    assert observation.state.activity is EXPECTED[scene]
    assert wants_secret(observation.screen, observation.foreground) == (EXPECTED[scene] is Activity.SECRET)


@pytest.mark.parametrize(
    ("scene", "program", "dialect", "sure", "relayed", "redrawn"),
    [
        ("bash", "bash", "bash", True, False, False),
        ("fish", "fish", "fish", True, False, False),
        ("busybox", "busybox", "posix", True, False, False),
        ("question", "bash", "bash", True, False, False),
        ("mksh", "mksh", None, True, False, False),
        ("sleep", "sleep", None, False, False, False),
        ("less -X", "less", None, True, False, False),
        ("relayed bash", "script", None, False, True, False),
        ("relayed vim", "script", None, True, True, False),
        ("nested tmux", "tmux", None, False, True, True),
    ],
)
def test_what_else_is_known(scene, program, dialect, sure, relayed, redrawn):
    state = observed(scene).state
    assert (state.program, state.dialect, state.sure) == (program, dialect, sure)
    assert (state.relayed, state.redrawn, state.shell is not None) == (relayed, redrawn, dialect is not None)


@pytest.mark.parametrize("scene", ["bash", "zsh", "sleep", "question", "password", "python", "gdb", "vim", "less -X"])
def test_the_screen_alone_tells_the_usual_cases(scene):
    assert detect_state(observed(scene).screen, None).activity is EXPECTED[scene]


@pytest.mark.parametrize("scene", ["bash", "dash", "sleep", "question", "password", "python", "vim"])
def test_they_are_told_without_knowing_who_reads(scene):
    observation = observed(scene)
    as_on_macos = replace(observation.foreground, reading=None, reads_bytewise=None, polling=False)
    assert detect_state(observation.screen, as_on_macos).activity is EXPECTED[scene]


def test_a_program_with_unread_input_is_still_busy():
    observation = observed("cat")
    assert detect_state(observation.screen, replace(observation.foreground, unread=3)).activity is Activity.BUSY


def test_a_dead_pane_has_exited_whatever_it_shows():
    screen = observed("bash").screen
    assert detect_state(replace(screen, pane=replace(screen.pane, dead=True)), None).activity is Activity.EXITED


def test_a_foreign_shell_with_the_modes_of_a_relay_is_not_taken_for_one():
    state = showing(observed("relayed bash"), "~/src> ", argv=("nu",)).state
    assert (state.activity, state.relayed) == (Activity.PROMPT, False)


@pytest.mark.parametrize("column", [4, 5])
@pytest.mark.parametrize("right", ["", "      12:00"])
def test_a_prompt_is_seen_whichever_width_the_terminal_gave_its_emoji(column, right):
    observation = showing(observed("relayed bash"), f"☁\ufe0f % {right}")
    screen = replace(observation.screen, pane=replace(observation.screen.pane, cursor_x=column))
    assert detect_state(screen, observation.foreground).activity is Activity.PROMPT
