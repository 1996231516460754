"""The text that a wait watches, and whether its pattern is in it."""

import anyio

from tmux_mcp.backends.protocol import Backend
from tmux_mcp.model import Screen
from tmux_mcp.patterns import Pattern
from tmux_mcp.terminal import timing
from tmux_mcp.terminal.colours import without_suggestion
from tmux_mcp.terminal.pane.job import Job
from tmux_mcp.terminal.pane.response import Response
from tmux_mcp.terminal.pane.scanner import Scanner
from tmux_mcp.terminal.pane.told import Told
from tmux_mcp.terminal.screen.diff import Changes, changes_between, look_back_to


class AwaitedText:
    """A job's output, a client's response, and what the screen shows that neither of them has."""

    def __init__(
        self,
        pattern: Pattern | None,
        job: Job | None,
        response: Response | None,
        told: Told,
        *,
        only_new: bool = False,
    ) -> None:
        self.response, self.pattern, self.only_new = response, pattern, only_new
        self.job = response.job if response else job  # whose output comes first
        self.on_screen = Changes([])
        self._awaited_job, self._covered_screen = job, told.screen
        self.job_mark = told.marks.get(self.job) if self.job else None
        self.response_mark = told.marks.get(response) if response else None
        if only_new and self.job and self.job_mark is None:  # an earlier server's replies have covered it
            self.job_mark = self.job.output.mark()
        # For a client that has not typed, the screen stands for all that came before this wait.
        self._began = response.transcript.mark() if response and response.before is None else None
        self._in_job, self._in_response = self._scanners(only_new=only_new)
        self._line_on_screen: str | None = None
        self._is_new_on_screen = self._is_full_screen = False
        self._screen_then_line: tuple[Screen, int] | None = None

    @property
    def matched(self) -> bool:
        return self._line_on_screen is not None or self._line_in(self._in_job, self._in_response) is not None

    @property
    def matched_in_job(self) -> bool:
        return self._line_in(self._in_job, None) is not None

    def match(self) -> tuple[str, bool]:
        """The line that matched, and whether it is new to the client. A new one wins."""
        if (line := self._line_in(self._in_job, self._in_response)) is None:
            line, is_new = self._line_on_screen or "", self._is_new_on_screen
        else:
            is_new = self.only_new or not (self.job_mark or self.response_mark)
        if is_new or (self._line_on_screen is not None and self._is_full_screen):
            return line, is_new
        new = self._line_in(*self._scanners(only_new=True))
        return (line, False) if new is None else (new, True)

    @property
    def first_line(self) -> int:
        """Of the response's transcript, for the reply."""
        mark = self.response_mark if self.only_new else self._began
        return self.response.transcript.first_line_after(mark) if self.response and mark else 1

    def _scanners(self, *, only_new: bool) -> tuple[Scanner | None, Scanner | None]:
        if self.pattern is None:
            return None, None
        in_job, in_response = (self.job_mark, self.response_mark) if only_new else (None, self._began)
        echo = self.response.echo if self.response else None
        return Scanner(self.pattern, since=in_job), Scanner(self.pattern, echo, in_response)

    def _line_in(self, in_job: Scanner | None, in_response: Scanner | None) -> str | None:
        if in_job and self.job and in_job.finds(self.job.output):
            return in_job.line
        if in_response and self.response and in_response.finds(self.response.transcript):
            return self._unless_echo(in_response.line, self.response)
        return None

    def _unless_echo(self, line: str, response: Response) -> str | None:
        """A REPL's editor may wrap and mark what was typed, which only the dialogue sees through."""
        pattern, dialogue = self.pattern, response.dialogue
        if not (pattern and dialogue and pattern.found_in(response.echo.typed)):
            return line
        if dialogue.is_echoing:
            return None
        return next((found for text in dialogue.answers(self.first_line) for _, found in pattern.lines_in(text)), None)

    async def let_suggestion_arrive(self) -> None:
        """node prints one, and only then moves the cursor back before it."""
        printed = self.response.transcript if self.response else self.job.output if self.job else None
        if self.pattern and printed and printed.suggestions.may_be_arriving and self.matched:
            await anyio.sleep(timing.SUGGESTION_DRAWN)

    async def read_screen(self, backend: Backend, screen: Screen) -> None:
        """The stream says little about a full-screen program, and nothing where it has gaps."""
        response, job = self.response, self._awaited_job
        before = response.before if response else job.before if job else None
        if response and before is None:
            self.on_screen = Changes((await without_suggestion(backend, screen)).lines)
        elif before and screen.pane.alternate_screen and not (job and job.markers.visible):
            self.on_screen = changes_between(before, screen)
        elif before and response and not response.streamed and (not response.job or response.job.ended):
            now = await without_suggestion(backend, await look_back_to(backend, before, screen))
            self.on_screen = changes_between(before, now)
        else:
            return
        if self.only_new:
            self.on_screen = await self._uncovered(backend, screen, has_typed=before is not None)
        self._line_on_screen, self._is_full_screen = self._line_among(self.on_screen), screen.pane.alternate_screen
        self._is_new_on_screen = self.only_new or self._covered_screen is None
        if self._line_on_screen is not None and not self._is_new_on_screen:
            new = self._line_among(await self._uncovered(backend, screen, has_typed=True))
            self._line_on_screen, self._is_new_on_screen = new or self._line_on_screen, new is not None

    def _line_among(self, changes: Changes) -> str | None:
        scanner = self._in_response
        return scanner.line if scanner and scanner.finds_in("\n".join(changes.lines)) else None

    async def _uncovered(self, backend: Backend, screen: Screen, *, has_typed: bool) -> Changes:
        """With no reply and no input to count from, what is there at the first look is old."""
        if self.response and self.response.streamed and self.response_mark and not screen.pane.alternate_screen:
            return Changes([])  # the transcript has all that is new, and may be ahead of the screen that was seen
        if self._covered_screen is None and has_typed:
            return self.on_screen
        covered = self._covered_screen
        if covered is None or covered.pane.pid != screen.pane.pid:
            covered = self._covered_screen = screen
        now = await look_back_to(backend, covered, screen)
        changes = changes_between(covered, now)
        return changes_between(covered, await without_suggestion(backend, now)) if changes.lines else changes

    def note_screen(self, screen: Screen, *, is_current: bool) -> None:
        """Remembers a screen that ends just where the response does, so that new lines can be added to it."""
        pane, response = screen.pane, self.response
        below_all = not (pane.cursor_x or pane.alternate_screen or any(screen.rows[pane.cursor_y :]))
        in_step = response and response.streamed and is_current and below_all
        self._screen_then_line = (screen, response.transcript.line_count + 1) if response and in_step else None

    @property
    def is_all_in_transcript(self) -> bool:
        """Whether the response's transcript has all that the reply is to show."""
        response = self.response
        if not (response and response.streamed):
            return False
        return response.before is not None or (self.only_new and not self.on_screen.lines)

    def holds_its_match(self) -> bool:
        """False if the reply will come from the screen, which has not been seen since the match."""
        response = self.response
        if response is None or self._line_on_screen is not None:
            return True
        if response.transcript.went_fullscreen:
            return False
        if response.before:
            return not response.before.pane.alternate_screen
        return self.is_all_in_transcript if self.only_new else self._extend_screen(response)

    def _extend_screen(self, response: Response) -> bool:
        """Lines printed below a screen that was seen need no second look."""
        if self._screen_then_line is None or self.pattern is None:
            return False
        screen, line = self._screen_then_line
        printed = response.transcript.preview(line)
        if printed.facts or not self.pattern.found_in(printed.text):
            return False
        self.on_screen = Changes([*screen.lines, printed.text.rstrip()])
        return True
