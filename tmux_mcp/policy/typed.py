"""Applies a policy's `commands` section to the text that a call would submit."""

import re
from collections.abc import Iterator
from dataclasses import replace

from tmux_mcp.model import Reading, Submission
from tmux_mcp.policy.commands.classifier import classify, classify_input
from tmux_mcp.policy.commands.model import CommandClass, Part
from tmux_mcp.policy.model import CommandRule, Commands, Decision, Verdict

_SINGLE_QUOTED = re.compile(r"""\\.|'[^']*'|("(?:\\.|[^"\\])*")""", re.DOTALL)
_HISTORY_EXPANSION = re.compile(r"(?m)^\^|(?<![$\[{])![^\s=(\"]")
_SHORT_FLAGS = re.compile(r"-[A-Za-z]+")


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


def verdicts(commands: Commands, parts: list[Part]) -> Iterator[Decision]:
    for part in parts:
        shown = f"`{' '.join(part.argv)[:200]}`" if part.argv else "The text"
        matching = [rule for rule in commands.rules if _matches(rule, part.argv)]
        for rule in matching:
            yield Decision(rule.verdict, rule.name, rule.reason or f"{shown} matches `{' '.join(rule.words)}`")
        if part.opaque and commands.restricts:
            verdict = max(Verdict.REQUIRE_APPROVAL, commands.classes.get(CommandClass.UNKNOWN, Verdict.ALLOW))
            yield Decision(verdict, "commands (text that cannot be judged)", f"{shown} cannot be judged: {part.reason}")
        elif not matching and part.reason and part.command_class in commands.classes:
            name = part.command_class
            yield Decision(commands.classes[name], f"commands.{name}", f"{shown} is {name}: {part.reason}")


def _harmless_unless_named(part: Part) -> Part:
    """A part without a reason has no class to answer for, but `match` rules still see it."""
    return part if part.command_class is CommandClass.DESTRUCTIVE else replace(part, reason="")


def _unknowable(reason: str) -> Part:
    return Part((), CommandClass.UNKNOWN, reason, opaque=True)


def _matches(rule: CommandRule, argv: tuple[str, ...]) -> bool:
    """The program, then the words in order, with any others between. `-rf` also matches `-f -r`."""
    if argv[:1] != rule.words[:1]:
        return False
    letters = {letter for word in argv[1:] if _SHORT_FLAGS.fullmatch(word) for letter in word[1:]}
    remaining = iter(argv[1:])
    return all(
        set(word[1:]) <= letters if _SHORT_FLAGS.fullmatch(word) and len(word) <= 4 else word in remaining
        for word in rule.words[1:]
    )
