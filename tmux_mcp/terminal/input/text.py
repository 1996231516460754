"""Sends text in the way that the program which reads it needs: as keys, as a paste, or a line at each prompt."""

from tmux_mcp.model import Report, Screen, Target
from tmux_mcp.patterns import Pattern
from tmux_mcp.programs import lookup
from tmux_mcp.programs.profile import Blocks, Kind
from tmux_mcp.terminal import keys
from tmux_mcp.terminal.input import send
from tmux_mcp.terminal.input.agent_prompt import KEYS
from tmux_mcp.terminal.input.bursts import as_paste
from tmux_mcp.terminal.input.conversation import Conversation
from tmux_mcp.terminal.pane.watch import Watch
from tmux_mcp.terminal.screen import prompts, repls
from tmux_mcp.terminal.screen.state import Activity, Observation
from tmux_mcp.terminal.terminal import Terminal


async def send_text(
    term: Terminal,
    target: Target,
    text: str,
    timeout: float,
    pattern: Pattern | None,
    *,
    enter: bool,
    paste: bool | None,
) -> Report:
    """With `paste` None, the program that reads it decides."""
    if paste and "\x1b" in text:
        raise send.escape_in_paste()
    return await send.deliver_and_answer(
        term, target, as_needed(term, text, enter=enter, paste=paste), timeout, pattern
    )


def as_needed(term: Terminal, text: str, *, enter: bool, paste: bool | None = None) -> send.Delivering:
    async def deliver(watch: Watch, screen: Screen) -> None:
        foreground = await term.backend.foreground(screen.pane)
        observation = Observation.of(screen, foreground)
        typed = send.Text(text, enter)
        if await send.give_to_agent(term, watch, observation, typed, paste):
            return
        body, is_entered = typed.lines
        is_text = not KEYS.search(body) and paste is not False
        previous = watch.responses.get(term.client)
        last_prompt = previous.dialogue.prompt if previous and previous.dialogue else None
        repl = repls.repl_at(
            observation, previous.unsent_line if previous else "", last_prompt, watch.told(term.client).repl
        )
        is_block = "\n" in body or "\t" in body.rstrip("\t")
        converses = is_entered and is_text and not paste and repl and (repl.profile or not is_block)
        if enter and repl and repl.repeats_at_empty_line and body.strip():
            body = body.removesuffix("\n")  # a text's last line ends as in a file, and `enter` is that same Enter
        if converses and repl and await Conversation(term, watch, observation, repl).enter(body):
            return
        strokes = typed(screen.pane)
        if paste or (is_text and is_block and _takes_pastes(observation, repl)):
            strokes = [as_paste(body, wants_brackets=watch.paste_mode.on), *[keys.ENTER] * is_entered]
        await send.deliver(term, watch, screen, strokes)

    return deliver


def _takes_pastes(observation: Observation, repl: repls.Repl | None) -> bool:
    """A shell, an editor or a debugger gets keys. Behind a relay, so does all that could be one."""
    state, foreground = observation.state, observation.foreground
    if repl:
        return repl.profile is None or repl.profile.blocks is not Blocks.BY_LINE
    if state.relayed or foreground is None:
        return state.activity is Activity.QUESTION and not prompts.has_text_after_prompt(
            prompts.whole_line(observation.view)
        )
    names = [process.name for process in foreground.processes[-1:]] + [state.program]
    is_agent = any((each := lookup.running_as(p.argv)) and each.kind is Kind.AGENT for p in foreground.processes)
    return is_agent or not (
        state.shell or any(lookup.is_a(name, Kind.SHELL, Kind.EDITOR, Kind.PAGER) for name in names)
    )
