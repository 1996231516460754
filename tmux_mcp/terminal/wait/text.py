"""The text that a wait watches, and whether its pattern is in it."""

from tmux_mcp.backends.protocol import Backend
from tmux_mcp.model import Screen
from tmux_mcp.patterns import Pattern
from tmux_mcp.terminal.pane.job import Job
from tmux_mcp.terminal.pane.response import Response, Scanner
from tmux_mcp.terminal.screen.diff import Changes, changes_between, look_back_to


class AwaitedText:
    """A job's output, a client's response, and what the screen shows that neither of them has."""

    def __init__(self, pattern: Pattern | None, job: Job | None, response: Response | None) -> None:
        self.response = response
        self.job = response.job if response else job  # whose output comes first
        self.on_screen = Changes([])
        self._pattern, self._awaited_job = pattern, job
        self._in_job = Scanner(pattern) if pattern else None
        self._in_response = Scanner(pattern, response.echo if response else None) if pattern else None
        self._matched_on_screen = False
        self._screen_then_line: tuple[Screen, int] | None = None

    @property
    def matched(self) -> bool:
        scanner, response = self._in_response, self.response
        return (
            self._matched_on_screen
            or self.matched_in_job
            or bool(scanner and response and scanner.finds(response.transcript))
        )

    @property
    def matched_in_job(self) -> bool:
        return bool(self._in_job and self.job and self._in_job.finds(self.job.output))

    async def read_screen(self, backend: Backend, screen: Screen) -> None:
        """The stream says little about a full-screen program, and nothing where it has gaps."""
        response, job = self.response, self._awaited_job
        before = response.before if response else job.before if job else None
        if response and before is None:
            self.on_screen = Changes(screen.lines)
        elif before and screen.pane.alternate_screen and not (job and job.markers.visible):
            self.on_screen = changes_between(before, screen)
        elif before and response and not response.streamed and (not response.job or response.job.ended):
            self.on_screen = changes_between(before, await look_back_to(backend, before, screen))
        else:
            return
        if self._in_response:
            self._matched_on_screen = self._in_response.finds_in("\n".join(self.on_screen.lines))

    def note_screen(self, screen: Screen, *, is_current: bool) -> None:
        """Remembers a screen that ends just where the response does, so that new lines can be added to it."""
        pane, response = screen.pane, self.response
        below_all = not (pane.cursor_x or pane.alternate_screen or any(screen.rows[pane.cursor_y :]))
        in_step = response and response.streamed and is_current and below_all
        self._screen_then_line = (screen, response.transcript.line_count + 1) if response and in_step else None

    def holds_its_match(self) -> bool:
        """False if the reply will come from the screen, which has not been seen since the match."""
        response = self.response
        if response is None or self._matched_on_screen:
            return True
        if response.transcript.went_fullscreen:
            return False
        return not response.before.pane.alternate_screen if response.before else self._extend_screen(response)

    def _extend_screen(self, response: Response) -> bool:
        """Lines printed below a screen that was seen need no second look."""
        if self._screen_then_line is None or self._pattern is None:
            return False
        screen, line = self._screen_then_line
        printed = response.transcript.preview(line)
        if printed.facts or not self._pattern.found_in(printed.text):
            return False
        self.on_screen = Changes([*screen.lines, printed.text.rstrip()])
        return True
