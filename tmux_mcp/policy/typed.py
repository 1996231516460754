"""Applies a policy's `commands` section to the text that a call would submit."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from tmux_mcp.model import Reading, Submission
from tmux_mcp.policy.commands.classifier import classify, classify_input
from tmux_mcp.policy.commands.model import CommandClass, Part
from tmux_mcp.policy.housekeeping import is_housekeeping
from tmux_mcp.policy.locations import Locations
from tmux_mcp.policy.matching import Matcher, named_in_arguments
from tmux_mcp.policy.model import Commands, Decision, Verdict

_SINGLE_QUOTED = re.compile(r"""\\.|'[^']*'|("(?:\\.|[^"\\])*")""", re.DOTALL)
_HISTORY_EXPANSION = re.compile(r"(?m)^\^|(?<![$\[{])![^\s=(\"]")


def parts_of(submission: Submission) -> list[Part]:
    text, reading = submission.text, submission.reading
    if reading is Reading.UNREADABLE:
        return [_unknowable("the line cannot be read from the screen")]
    if reading is Reading.PROGRAM:
        return list(classify_input(submission.program or "", text).parts)
    judgement = classify(text)
    parts = list(judgement.parts)
    if reading is Reading.STRAY:  # probably not shell at all, so only what is plain to see counts
        return [_harmless_unless_named(part) for part in parts if not part.opaque]
    if reading is Reading.AT_PROMPT:
        if judgement.incomplete:  # the rest is judged with it, when the shell has it all
            parts = [_harmless_unless_named(part) for part in parts if not part.opaque]
        if "<<" not in text and _HISTORY_EXPANSION.search(_SINGLE_QUOTED.sub(r"\1", text)):
            parts.append(_unknowable("the shell may put a command from its history in place of ! or ^"))
    return parts


def verdicts(commands: Commands, parts: list[Part], folders: Sequence[str] = ()) -> Iterator[Decision]:
    """`folders` are where the text would start."""
    locations = Locations(folders)
    for part in dict.fromkeys([*parts, *named_in_arguments(commands.rules, parts)]):
        shown = f"`{' '.join(part.argv)[:200]}`" if part.argv else "The text"
        matching = list(filter(Matcher(part, locations).matches, commands.rules))
        for rule in matching:
            yield Decision(rule.verdict, rule.name, rule.reason or f"{shown} matches `{' '.join(rule.words)}`")
        if part.opaque and commands.restricts:
            verdict = max(Verdict.REQUIRE_APPROVAL, commands.classes.get(CommandClass.UNKNOWN, Verdict.ALLOW))
            yield Decision(verdict, "commands (text that cannot be judged)", f"{shown} cannot be judged: {part.reason}")
        elif matching or not part.reason:
            continue
        elif commands.housekeeping is not None and is_housekeeping(part, locations):
            yield Decision(commands.housekeeping, "commands.housekeeping", f"{shown} is housekeeping: {part.reason}")
        elif part.command_class in commands.classes:
            name = part.command_class
            yield Decision(commands.classes[name], f"commands.{name}", f"{shown} is {name}: {part.reason}")


def _harmless_unless_named(part: Part) -> Part:
    """A part without a reason has no class to answer for, but `match` rules still see it."""
    return part if part.command_class is CommandClass.DESTRUCTIVE else replace(part, reason="")


def _unknowable(reason: str) -> Part:
    return Part((), CommandClass.UNKNOWN, reason, opaque=True)
