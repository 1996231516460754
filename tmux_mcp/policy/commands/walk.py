"""Finds everything that a text would run, and collects a part for each."""

import re
from collections.abc import Sequence
from dataclasses import replace

from tmux_mcp.policy.commands.languages.registry import read_code
from tmux_mcp.policy.commands.model import CommandClass, Part
from tmux_mcp.policy.commands.programs.matcher import judge_program, look_up
from tmux_mcp.policy.commands.redirects import input_of, judge_redirect, output_of
from tmux_mcp.policy.commands.syntax.grammar import Command, group
from tmux_mcp.policy.commands.syntax.scanner import Scanner
from tmux_mcp.policy.commands.syntax.tokens import Budget, Findings, Token, Word
from tmux_mcp.policy.commands.unwrapping import unwrap
from tmux_mcp.policy.commands.variables import ASSIGNMENT, judge_assignment
from tmux_mcp.programs.profile import Language

_SYSTEM_FOLDER = re.compile(r"(?:/usr(?:/local)?|/opt/(?:homebrew|local)|/snap|/run/current-system/sw)?/s?bin")
_SHOWN_CHARACTERS = 200


class Walk:
    """Collects the parts of one text. `stdin` is what a command's input holds: None for the terminal."""

    def __init__(self) -> None:
        self.parts: list[Part] = []
        self._budget = Budget()

    def give_up(self, text: str, reason: str) -> None:
        self.parts.append(Part((text[:_SHOWN_CHARACTERS],), CommandClass.UNKNOWN, reason, opaque=True))

    def give_up_on_foreign(self, shell: str, text: str) -> None:
        """The caller reads the text as bash too, so that it never fares better than bash's."""
        self.give_up(text or shell, f"the classifier cannot parse the language of {shell}")

    def shell(self, text: str, stdin: Word | None = None, depth: int = 0) -> Findings:
        findings = Findings()
        tokens = Scanner(text, self._budget, findings, depth).scan()
        if findings.incomplete:
            self.give_up(text, "the text is unfinished, and a shell would wait for more")
        for doubt in dict.fromkeys(findings.doubts):
            self.give_up(text, f"the text {doubt}")
        self._tokens(tokens, stdin, depth)
        for inside in findings.arithmetic:
            self._as_subshell(inside, stdin, depth + 1)
        return findings

    def code(self, program: str, language: str, code: Word, stdin: Word | None = None, depth: int = 0) -> None:
        if language == Language.FOREIGN_SHELL:
            self.give_up_on_foreign(program, code.text)
        if language in (Language.SHELL, Language.FOREIGN_SHELL):
            if code.computed:
                self.give_up(code.text or program, f"{program} runs shell text that is only known when it runs")
            self.shell(code.text, stdin, depth + 1)
            return
        self._budget.spend(characters=len(code.text))
        reading = read_code(language, code)
        self.parts.append(Part((program, code.text), reading.command_class, f"{program} {reading.reason}"))
        for text in reading.shell:
            self.shell(text, stdin, depth + 1)

    def _as_subshell(self, arithmetic: str, stdin: Word | None, depth: int) -> None:
        """Any variable reads as an unfamiliar program, so only a known one that destroys something counts."""
        start = len(self.parts)
        findings = Findings()
        self._tokens(Scanner(arithmetic, self._budget, findings, depth).scan(), stdin, depth)
        self.parts[start:] = [
            replace(part, command_class=CommandClass.UNKNOWN, reason=f"dash runs this arithmetic, and {part.reason}")
            for part in self.parts[start:]
            if part.command_class is CommandClass.DESTRUCTIVE and look_up(part.argv[0])
        ]
        for inside in findings.arithmetic:
            self._as_subshell(inside, stdin, depth + 1)

    def _tokens(self, tokens: list[Token], stdin: Word | None, depth: int) -> None:
        commands, valid = group(tokens)
        if not valid:
            self.give_up(" ".join(word.text for each in commands for word in each.words), "the text is not valid shell")
        for command in commands:
            if command.defines and command.words:
                self.parts.append(_judge_definition(command.words[0].text, commands))
                self._budget.spend(steps=len(commands) // 8)
            self._command(command, input_of(command, stdin), depth)

    def _command(self, command: Command, stdin: Word | None, depth: int) -> None:
        if command.runs:
            self._argv(command.words, stdin, depth)
        expanded = list(command.words)
        output = output_of(command) if command.redirects else None
        for redirect in command.redirects:
            expanded.append(redirect.body or redirect.target)
            if part := judge_redirect(redirect, output):
                self.parts.append(part)
        for word in expanded:
            for tokens in word.substitutions:
                self._tokens(tokens, Word(computed=True) if stdin or ">(" in word.text else None, depth + 1)

    def _argv(self, words: Sequence[Word], stdin: Word | None, depth: int) -> None:
        self._budget.spend(steps=4 + len(words) // 4, depth=depth)
        start = 0
        while start < len(words) and ASSIGNMENT.match(words[start].text):
            self._assignment(words[start], depth)
            start += 1
        if start < len(words):
            self._program(words[start], words[start + 1 :], stdin, depth)

    def _assignment(self, word: Word, depth: int) -> None:
        part, later = judge_assignment(word.text)
        self.parts.append(part)
        if later:
            self.shell(later, None, depth + 1)

    def _program(self, first: Word, arguments: Sequence[Word], stdin: Word | None, depth: int) -> None:
        folder, _, name = first.text.removeprefix("=").rpartition("/")  # zsh expands `=rm` to its path
        argv = (name, *(word.text for word in arguments if not word.supplied))
        if _is_computed(first, name):
            reason = f"the program {first.text[:_SHOWN_CHARACTERS]} is only known when it runs"
            self.parts.append(Part((first.text, *argv[1:]), CommandClass.UNKNOWN, reason, opaque=True))
            if not folder:
                return
        verdict = judge_program(name, arguments, has_input=stdin is not None)
        part = Part(argv, verdict.command_class, verdict.reason, verdict.opaque)
        if folder and part.command_class is CommandClass.READ and not _SYSTEM_FOLDER.fullmatch(folder):
            part = replace(part, command_class=CommandClass.UNKNOWN, reason=f"{first.text} may not be the usual {name}")
        self.parts.append(part)
        if verdict.stdin and stdin:
            self.code(name, verdict.stdin, stdin, None, depth)
        for kind, words in verdict.code:
            for language, inner in unwrap(kind, words):
                if language == "command":
                    self._argv(inner, stdin, depth + 1)
                else:
                    self.code(name, language, inner[0], stdin, depth)


def _judge_definition(name: str, commands: list[Command]) -> Part:
    def calls_it(command: Command | None) -> bool:
        return bool(command and command.words and command.words[0].text == name)

    if any(calls_it(command) and calls_it(command.source) for command in commands):
        return Part(("function", name), CommandClass.DESTRUCTIVE, f"{name} pipes into itself, as a fork bomb does")
    return Part(("function", name), CommandClass.WRITE, f"changes what the name {name} runs")


def _is_computed(word: Word, name: str) -> bool:
    is_test = word.text in ("[", "[[")
    return word.computed or (word.pattern and not is_test) or "{}" in name or word.text.startswith(("!", "^"))
