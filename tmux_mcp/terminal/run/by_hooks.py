"""Has a hooked shell put a command on its line and enter it, as if the person had."""

from pathlib import Path

from tmux_mcp.backends.logs.protocol import JOB_PREFIX
from tmux_mcp.errors import Step
from tmux_mcp.terminal import timing
from tmux_mcp.terminal.pane.events import Prompt
from tmux_mcp.terminal.run.attempt import Attempt, PromptChanged
from tmux_mcp.terminal.run.by_script import ByScript
from tmux_mcp.terminal.shell import hooks
from tmux_mcp.terminal.shell.endings import Ending, clears_errexit
from tmux_mcp.terminal.shell.hooks import Flag, Verdict
from tmux_mcp.terminal.shell.registry import SHELLS


class ByHooks:
    """Runs a command at one prompt of a hooked shell."""

    def __init__(self, attempt: Attempt, prompt: Prompt, left_of_prompt: str = "") -> None:
        self._attempt, self._job, self._prompt, self._left = attempt, attempt.job, prompt, left_of_prompt
        self._said = attempt.watch.shell
        self._shell = SHELLS[prompt.dialect]
        assert self._shell.hooks
        self._hooks = self._shell.hooks

    async def run(self) -> None:
        attempt = self._attempt
        attempt.dialect = self._prompt.dialect
        attempt.term.met_shells.note(attempt.observation, self._prompt.dialect)
        if not (attempt.shown and hooks.can_be_typed(self._job.command) and await self._type()):
            await ByScript(attempt).through_terminal(self._enter_script_line)

    async def _type(self) -> bool:
        """False, with nothing run, if the shell asks for a script instead."""
        attempt, text = self._attempt, hooks.without_last_newlines(self._job.command)
        ending, receipt = self._shell.ending_of(text), self._receipt()
        if ending is Ending.BY_ACCIDENT:
            text = self._hooks.in_own_process(text)
        flags = Flag.CHECK * hooks.may_have_bad_syntax(text) + Flag.CLEARS_ERREXIT * clears_errexit(text)
        await attempt.send(ending, receipt, self._request(text, flags, str(receipt or "")))
        await attempt.expect(self._is_answered, timing.COMMAND_START)
        await attempt.confirm_start(self._is_answered)
        if self._verdict in (None, Verdict.OK):
            return True
        attempt.is_sent = False
        if self._verdict is not Verdict.SCRIPT:
            raise self._changed()
        return False

    async def _enter_script_line(self, line: str) -> None:
        await self._attempt.paste(self._request(line, Flag.SCRIPT))
        if not await self._attempt.expect(self._is_answered, timing.COMMAND_START):
            raise await self._attempt.no_answer()
        if self._verdict is not Verdict.OK:
            raise self._changed()

    def _request(self, text: str, flags: str, receipt: str = "") -> bytes:
        self._said.expect_answer()
        return self._hooks.request(self._prompt.token, self._job.markers.nonce, text, flags, receipt, self._left)

    def _receipt(self) -> Path | None:
        log, foreground = self._attempt.log, self._attempt.observation.foreground
        is_near = self._job.shell_pid and foreground and foreground.shares_files
        folder = log.local_folder if log and is_near else None
        return folder and folder / f"{JOB_PREFIX}{self._job.markers.nonce}"

    @property
    def _verdict(self) -> Verdict | None:
        answer = self._said.answer
        is_ours = answer and (answer.nonce == self._job.markers.nonce or answer.verdict is Verdict.TEXT)
        return answer.verdict if answer and is_ours else None

    def _is_answered(self) -> bool:
        return self._job.started or self._verdict is not None

    def _changed(self) -> PromptChanged:
        self._said.forget()
        cause = f"Someone else is typing in pane {self._job.pane_id}. The command was not typed."
        return PromptChanged(cause, next_steps=[Step("try again"), Step("use another pane")])
