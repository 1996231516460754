"""Gets one command into a shell that is at an empty prompt, and sees it start."""

from tmux_mcp.errors import Ability, BackendFailure, Step
from tmux_mcp.terminal import timing
from tmux_mcp.terminal.output.renderer import LineRenderer
from tmux_mcp.terminal.output.transcript import Transcript
from tmux_mcp.terminal.pane.response import Response
from tmux_mcp.terminal.run.attempt import Attempt
from tmux_mcp.terminal.run.by_hooks import ByHooks
from tmux_mcp.terminal.run.by_script import ByScript
from tmux_mcp.terminal.run.empty_line import Clearance
from tmux_mcp.terminal.run.readiness import Readiness
from tmux_mcp.terminal.screen import traces


async def launch(attempt: Attempt, clearance: Clearance) -> None:
    term, watch, job, screen = attempt.term, attempt.watch, attempt.job, attempt.observation.screen
    after_job = Transcript(term.spool, LineRenderer(width=attempt.observation.view.pane.width, keep_fullscreen=True))
    watch.begin(job, Response(after_job, screen, job=job, streamed=attempt.log is not None))
    try:
        if clearance.prompt and attempt.log:
            await ByHooks(attempt, clearance.prompt, clearance.left_of_prompt).run()
        else:
            await _without_hooks(attempt, clearance)
    except BaseException as error:
        if attempt.is_sent and isinstance(error, BackendFailure):
            attempt.leave_in_doubt()
            step = Step("call ", Ability.WAIT, f" with job={job.id}")
            raise BackendFailure(f"{error.cause} The command may have started.", next_steps=[step]) from None
        await watch.abandon(job, attempt.log)
        raise


async def _without_hooks(attempt: Attempt, clearance: Clearance) -> None:
    """Gives the shell its hooks and goes on through them, if it can have them and we can hear them."""
    watch, job = attempt.watch, attempt.job
    installs = clearance.may_get_hooks and attempt.log is not None
    await ByScript(attempt, first_keys=clearance.first_keys, installs=installs).run()
    if job.started or job.ended or job.sent_at or not installs:
        return
    attempt.is_sent = False
    watch.shell.trust()
    before, until = attempt.observation.screen, attempt.term.until(timing.SLOW_PROMPT_HOOK)
    attempt.observation = await Readiness(attempt.term, watch, until).wait_for_prompt(None)
    after, prompt = attempt.observation.screen, watch.shell.prompt
    if prompt is None:
        raise await attempt.no_answer()
    if eraser := traces.eraser_of_first_contact(before, after, job.markers.nonce):
        await watch.stream.catch_up(after.pane, printing=eraser)
    left = traces.left_of_prompt(before, after) if eraser else ""
    await ByHooks(attempt, prompt, left).run()
