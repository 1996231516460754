"""Applies what the family files know to one argv."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from tmux_mcp.policy.commands.model import CommandClass
from tmux_mcp.policy.commands.programs.arguments import Arguments, sort_arguments, split_tmux_line
from tmux_mcp.policy.commands.programs.catalogue import Program, find_program
from tmux_mcp.policy.commands.programs.reach import destroyed, is_routine
from tmux_mcp.policy.commands.programs.rules import Rule
from tmux_mcp.policy.commands.programs.verbs import judge_verbs
from tmux_mcp.policy.commands.syntax.tokens import Word
from tmux_mcp.programs import lookup
from tmux_mcp.programs.profile import Kind

_VERSIONED = re.compile(r"(pip|gcc|g\+\+|clang)-?[\d.]+|(mkfs|fsck|newfs)[._].+")
# As Homebrew and the BSDs install them.
_GNU_PREFIXED = re.compile(
    r"g(rm|rmdir|unlink|shred|truncate|dd|cp|mv|ln|install|mkdir|mktemp|touch|chmod|chown|chgrp|chroot|tee|kill|env|nice"
    r"|nohup|stdbuf|timeout|time|xargs|find|sed|tar|make|grep|egrep|fgrep|sort|shuf|uniq|split|date|ls|cat|tac|head|tail"
    r"|wc|stat|df|cut|tr|seq|echo|printf|sleep|readlink|realpath|basename|dirname|base64|md5sum|sha\d+sum|diff|patch)"
)
_MOVES = re.compile(
    r"-[CD]|--(?:chdir|chroot|cd|cwd|dir|directory|login|prefix|project|workspace|filter)|-(?:exec|ok)dir"
)
_PASSES_ON = ("--", "run", "exec", "x", "shell", "ssh")
_HIDDEN_OPTION = re.compile(r"-[\w-]*\{.*,|\{(?:.*,)?-")
_USUAL_REASONS = {
    CommandClass.READ: "only reads",
    CommandClass.WRITE: "makes changes",
    CommandClass.UNKNOWN: "may do anything",
    CommandClass.DESTRUCTIVE: "deletes or ends something",
}


@dataclass
class Verdict:
    """The class of one command, and what else it runs."""

    command_class: CommandClass
    reason: str
    opaque: bool = False
    code: list[tuple[str, list[Word]]] = field(default_factory=list)  # what else it runs, by language
    stdin: str = ""  # the language in which it runs its input
    destroys: list[Word] = field(default_factory=list)  # if given, nothing outside these paths
    routine: str = ""  # `jobs` or `conflict`, if it reaches no further
    moves: bool = False  # an option changes its folder
    in_place: bool = False  # what it runs starts in the same folder, on the same machine
    may_pass_on: bool = False  # its arguments may hold a command


def usual_name(name: str) -> str:
    """`rm` for `grm`, and for `RM`, which macOS finds on its case-insensitive disks."""
    prefixed = _GNU_PREFIXED.fullmatch(name.lower())
    return prefixed[1] if prefixed else name.lower()


def look_up(name: str) -> Program | None:
    if program := find_program(name):
        return program
    if prefixed := _GNU_PREFIXED.fullmatch(name):
        return find_program(prefixed[1])
    if versioned := _VERSIONED.fullmatch(name):
        return find_program(versioned[1] or versioned[2])
    profile = lookup.find(name) if name.islower() and name[0] != "-" else None
    if profile and profile.language and profile.kind in (Kind.SHELL, Kind.REPL):  # such as `bash5` or `python3.12`
        return find_program(profile.name)
    return None


def judge_program(name: str, words: Sequence[Word], *, has_input: bool) -> Verdict:
    # macOS finds `RM` on its case-insensitive disks.
    program = look_up(name) or look_up(name.lower())
    if program is None:
        verdict = _judge_unfamiliar(name, [word.text for word in words])
        if (profile := lookup.find(name)) and profile.language:
            verdict.stdin = profile.language
        takes_prose = profile is not None and profile.kind is Kind.AGENT
        only_judges = name == "tmux-mcp" and any(word.text in ("classify", "policy") for word in words[:1])
        verdict.may_pass_on = not (takes_prose or only_judges)
        return verdict
    if commands := program.name == "tmux" and split_tmux_line(words):
        code = [("command", [Word(name), *command]) for command in commands]
        return Verdict(CommandClass.READ, "tmux runs several commands", code=code)
    arguments = sort_arguments(program, words)
    label = " ".join([name, *arguments.subcommands])
    verdict = _decide(label, arguments, words, has_input)
    verdict.code += arguments.code
    verdict.moves = any(_MOVES.fullmatch(option) or (name, option) == ("sudo", "-i") for option, _ in arguments.options)
    verdict.in_place = arguments.program.in_place and not verdict.moves
    verdict.may_pass_on |= verdict.command_class is CommandClass.UNKNOWN and not verdict.code
    operands = [word.text for word in arguments.operands]
    for floor in (rule for each in arguments.programs for rule in each.rules if rule.floor):
        if floor.match(operands, arguments.options, has_input) is None:
            continue
        verdict.opaque |= floor.opaque
        if floor.command_class.rank >= CommandClass.UNKNOWN.rank:
            verdict.destroys, verdict.routine = [], ""
        if floor.command_class.rank > verdict.command_class.rank:
            verdict.command_class = floor.command_class
            verdict.reason = _explain(label, floor)
    hides_option = any(word.pattern and _HIDDEN_OPTION.match(word.text) for word in words)
    if verdict.command_class is CommandClass.READ and (hides_option or not look_up(name)):
        verdict.command_class, verdict.reason = CommandClass.UNKNOWN, f"{label} is spelled in an unusual way"
    return verdict


def _decide(label: str, arguments: Arguments, words: Sequence[Word], has_input: bool) -> Verdict:
    program = arguments.program
    if _asks_for_help(arguments):
        return Verdict(CommandClass.READ, f"{label} only prints its help or version")
    operands = [word.text for word in arguments.operands]
    for rule in program.rules:
        if rule.floor or (used := rule.match(operands, arguments.options, has_input)) is None:
            continue
        named = [word for word in operands[:used] if any(word in term.choices for term in rule.terms)]
        verdict = Verdict(rule.command_class, _explain(" ".join([label, *named]), rule), rule.opaque)
        if rule.reach:
            verdict.destroys = destroyed(rule.reach, arguments.operands[used:], words)
            verdict.routine = rule.reach if is_routine(rule.reach, arguments) else ""
        if rule.rest:
            rest = arguments.operands[used:]
            keeps_options = rule.rest.startswith("command") and not program.options_end
            verdict.code.append((rule.rest, _from(rest[0], words) if keeps_options else rest))
        if any(term.kind == "<" and not term.negated for term in rule.terms):
            verdict.stdin = program.stdin
        return verdict
    if (found := judge_verbs(operands)) and (program.verbs or found[0] is CommandClass.DESTRUCTIVE):
        passes_on = any(word.text in _PASSES_ON for word in words)
        return Verdict(found[0], f"{label} {found[1]} {_USUAL_REASONS[found[0]]}", may_pass_on=passes_on)
    return Verdict(CommandClass.UNKNOWN, f"this use of {label} is unfamiliar")


def _from(first: Word, words: Sequence[Word]) -> list[Word]:
    """That word and all after it, but for the `--` that ends the outer program's options."""
    start = next(at for at, word in enumerate(words) if word is first)
    dashes = next((at for at, word in enumerate(words) if word.text == "--"), None)
    return [word for at, word in enumerate(words) if at >= start and at != dashes]


def _asks_for_help(arguments: Arguments) -> bool:
    # Elsewhere than alone, BSD tools take `--help` for a file name and carry on.
    alone = ("--help", "--version")[: 1 if arguments.subcommands else 2] if arguments.count == 1 else ()
    return arguments.asks_for_help or any(name in alone for name, _ in arguments.options)


def _explain(label: str, rule: Rule) -> str:
    wraps = rule.command_class is CommandClass.READ and rule.rest
    usual = "changes nothing by itself" if wraps else _USUAL_REASONS[rule.command_class]
    return f"{label} {rule.reason or usual}"


def _judge_unfamiliar(name: str, arguments: list[str]) -> Verdict:
    operands = [word for word in arguments if not word.startswith("-")][:3]
    flags = [word[2:] for word in arguments if word in ("--delete", "--destroy", "--purge", "--wipe", "--erase")]
    if not {"--help", "--dry-run"}.intersection(arguments):
        for words in ([*flags, *operands], [name.partition(".")[0]]):
            if (found := judge_verbs(words)) and found[0] is CommandClass.DESTRUCTIVE:
                return Verdict(found[0], f"{name} is unfamiliar, but '{found[1]}' suggests that it destroys something")
    return Verdict(CommandClass.UNKNOWN, f"{name} is an unfamiliar program")
