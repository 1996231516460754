"""Notices that a remote shell has gone, so that input meant for it does not run in the shell that is left."""

from tmux_mcp.errors import Ability, Refused, Step
from tmux_mcp.model import Facts
from tmux_mcp.programs import lookup
from tmux_mcp.programs.profile import Kind
from tmux_mcp.terminal.pane.told import Remote
from tmux_mcp.terminal.pane.watch import Watch
from tmux_mcp.terminal.screen.state import Activity, Observation
from tmux_mcp.terminal.shell.hooks import shell_of


def news(client: str, watch: Watch, observation: Observation) -> Facts:
    """For a reply. The client then counts as told."""
    told, now = watch.told(client), _remote_in(watch, observation)
    is_gone = told.remote is not None and told.remote.is_gone(now)
    is_prompt = observation.state.activity is Activity.PROMPT  # sudo is a relay too, and ends with its command
    if is_gone or is_prompt:
        told.remote = now if is_prompt else None
    return {"now_in": "another_shell"} if is_gone and observation.state.activity is not Activity.EXITED else {}


def refuse_if_gone(client: str, watch: Watch, observation: Observation) -> None:
    """Once: a client that repeats its call has been told."""
    if news(client, watch, observation):
        where = "" if observation.state.relayed else f", in {observation.screen.pane.cwd} on tmux's own machine"
        raise Refused(
            f"The remote shell in pane {watch.pane_id} has ended or its link has dropped. "
            f"This is another shell{where}. Nothing was typed.",
            next_steps=[Step("look with ", Ability.CAPTURE), Step("repeat the call to go on in this shell")],
        )


def runs_in(client: str, watch: Watch, observation: Observation) -> None:
    """The client's command is about to go to this shell."""
    watch.told(client).remote = _remote_in(watch, observation)


def talks_to(client: str, watch: Watch, observation: Observation) -> None:
    """The client's text is about to go to this REPL."""
    told, processes = watch.told(client), observation.foreground.processes if observation.foreground else ()
    if told.remote is None and observation.state.relayed and any(lookup.is_a(p.name, Kind.RELAY) for p in processes):
        told.remote = Remote(processes[0].pid, None, is_program=True)


def _remote_in(watch: Watch, observation: Observation) -> Remote | None:
    foreground, prompt = observation.foreground, watch.shell.prompt
    if not (observation.state.relayed and foreground):
        return None
    return Remote(foreground.processes[0].pid, shell_of(prompt.token) if prompt and watch.shell.is_editing else None)
