"""Tries each rule under `commands` on its own words, and warns if it cannot do what it seems to."""

import re
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import replace

from tmux_mcp.policy.commands.classifier import classify
from tmux_mcp.policy.commands.model import CommandClass, Part
from tmux_mcp.policy.commands.programs.spellings import spellings_for
from tmux_mcp.policy.files.fields import Field
from tmux_mcp.policy.locations import Locations
from tmux_mcp.policy.matching import Matcher, wanted_by
from tmux_mcp.policy.model import CommandRule, Commands, Verdict

_MOST_CHECKED = 300
_MISTAKES = (
    (r"\*", "* is no wildcard here. Other words may always stand between and after the ones given"),
    (
        r"^\^|\w\$$|\\[sbwd]|\w\|\w|\.\+|^\w+\(",
        "this is a program and words, not a pattern. Write a rule for each, such as: git push",
    ),
    (
        r" (?:\|\|?|&&?) |(?<![\\ ]);(?: |$)",
        "a rule sees one command at a time, so this never matches. Write a rule for each",
    ),
    (
        r"\w +\d?>",
        "a redirect is judged apart from its command, so this never matches. Write it alone, such as: '> file'",
    ),
    (r"^\w+=\S* +\S", "an assignment is judged apart from its command, so this never matches. Write a rule for each"),
    (
        r"(?i)^(?:drop|truncate|alter) +(?:table|database|schema)|^delete +from",
        "rules match shell commands, not SQL. Use `destructive`, or name the client",
    ),
    (r"^[\w-]+, ", "this is one command, not a list. Write a rule for each"),
    (r"^-", "this must start with a program, such as: git push --force"),
)


def warn_of_futile_rules(commands: Commands, fields: Sequence[Field]) -> None:
    rules = commands.rules[:_MOST_CHECKED]
    for rule, field in zip(rules, fields, strict=False):
        if isinstance(text := field["match"].value, str) and rule.words[0] and len(text) < 1000:
            for problem in _problems(rule, text, rules, commands):
                field["match"].warn(problem)
                break


def _problems(rule: CommandRule, text: str, rules: Sequence[CommandRule], commands: Commands) -> Iterator[str]:
    yield from (advice for pattern, advice in _MISTAKES if re.search(pattern, text.strip()))
    if any(not char.isascii() for char in rule.words[0]):
        yield f"{rule.words[0]!a} has letters that only look like a program's. Retype it"
    if rule.verdict is not Verdict.DENY:
        yield from _overruled(rule, rules, commands)
    if rule.verdict is Verdict.ALLOW:
        if any(word.istitle() or word.isupper() for word in rule.words[1:2] if word.isalpha()):
            yield f"a rule that allows minds capitals, so this matches {rule.words[1]} and not {rule.words[1].lower()}"
        return
    spellings = spellings_for(rule.words)
    for flag in wanted_by(rule, spellings)[0]:
        if flag.name.lower() in spellings.meanings and flag.name not in spellings.meanings and len(flag.name) > 2:
            yield f"flags mind capitals, so {flag.name} never matches. Write {flag.name.lower()}"
        elif flag.name not in spellings.meanings and not spellings.single_dash:
            yield f"no other spelling of {flag.name} is known for {rule.words[0]}. If it has one, add a rule for that"


def _overruled(rule: CommandRule, rules: Sequence[CommandRule], commands: Commands) -> Iterator[str]:
    nowhere = Locations(())
    own = Matcher(Part(rule.words, CommandClass.UNKNOWN, ""), nowhere)
    for other in rules:
        if other.verdict > rule.verdict and not other.paths and own.matches(other):
            yield f"this has no effect, as {other.name} matches all that it does, and the stricter rule wins"
    for inner in classify(shlex.join(rule.words)).parts[1:]:
        matcher = Matcher(inner, nowhere)
        is_stricter = commands.classes.get(inner.command_class, Verdict.ALLOW) > rule.verdict
        if is_stricter and not any(matcher.matches(replace(each, paths=())) for each in rules):
            yield f"`{' '.join(inner.argv)}` is judged by itself too, and is {inner.command_class}. Add a rule for it"
