"""Finds everything that a text would run, and collects a part for each."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from tmux_mcp.policy.commands import guessing
from tmux_mcp.policy.commands.flow import effects
from tmux_mcp.policy.commands.flow.expansion import expanded
from tmux_mcp.policy.commands.flow.known import FOLDER, Known, Value
from tmux_mcp.policy.commands.flow.order import Flow
from tmux_mcp.policy.commands.flow.written import WrittenFiles
from tmux_mcp.policy.commands.languages.registry import read_code
from tmux_mcp.policy.commands.model import CommandClass, Part
from tmux_mcp.policy.commands.paths import UNKNOWN, located_words
from tmux_mcp.policy.commands.programs.finding import found_paths
from tmux_mcp.policy.commands.programs.matcher import Verdict, judge_program, look_up, usual_name
from tmux_mcp.policy.commands.redirects import input_of, judge_redirect, output_of
from tmux_mcp.policy.commands.running import loads_settings, scripts_run
from tmux_mcp.policy.commands.syntax.grammar import Command, group
from tmux_mcp.policy.commands.syntax.scanner import Scanner
from tmux_mcp.policy.commands.syntax.tokens import Budget, Findings, Redirect, Token, Word
from tmux_mcp.policy.commands.unwrapping import unwrap
from tmux_mcp.policy.commands.variables import ASSIGNMENT, judge_assignment
from tmux_mcp.programs.profile import Language

_SYSTEM_FOLDER = re.compile(r"(?:/usr(?:/local)?|/opt/(?:homebrew|local)|/snap|/run/current-system/sw)?/s?bin")
_PLAIN_NAME = re.compile(r"[\w.+-]+")
_STAND_IN = re.compile(r"\$[\w$!]")
_SHOWN_CHARACTERS = 200


@dataclass(frozen=True, slots=True)
class _Context:
    """What a command starts with."""

    stdin: Word | None  # None for the terminal
    depth: int
    known: Known = field(default_factory=Known)
    is_guess: bool = False  # it may be only the arguments of an unfamiliar program

    def inner(self, known: Known | None = None) -> "_Context":
        return _Context(self.stdin, self.depth + 1, known or self.known, self.is_guess)

    def fed(self, stdin: Word | None) -> "_Context":
        return _Context(stdin, self.depth, self.known, self.is_guess)


class Walk:
    """Collects the parts of one text. `stdin` is what a command's input holds: None for the terminal."""

    def __init__(self) -> None:
        self.parts: list[Part] = []
        self._budget = Budget()
        self._files = WrittenFiles()
        self._scripts_seen: set[tuple[str, tuple[str, ...]]] = set()

    def give_up(self, text: str, reason: str) -> None:
        self.parts.append(Part((text[:_SHOWN_CHARACTERS],), CommandClass.UNKNOWN, reason, opaque=True))

    def give_up_on_foreign(self, shell: str, text: str) -> None:
        """The caller reads the text as bash too, so that it never fares better than bash's."""
        self.give_up(text or shell, f"the classifier cannot parse the language of {shell}")

    def shell(self, text: str, stdin: Word | None = None, depth: int = 0) -> Findings:
        return self._shell(text, _Context(stdin, depth))

    def code(self, program: str, language: str, code: Word, stdin: Word | None = None, depth: int = 0) -> None:
        """For a program that is already running, in a folder of its own."""
        self._code(program, language, code, _Context(stdin, depth, Known().without([FOLDER])))

    def _shell(self, text: str, context: _Context) -> Findings:
        findings = Findings()
        self._budget.spend(steps=4)
        tokens = Scanner(text, self._budget, findings, context.depth).scan()
        if findings.incomplete:
            self.give_up(text, "the text is unfinished, and a shell would wait for more")
        for doubt in dict.fromkeys(findings.doubts):
            self.give_up(text, f"the text {doubt}")
        self._tokens(tokens, context)
        for inside in findings.arithmetic:
            self._as_subshell(inside, context.inner())
        return findings

    def _code(self, program: str, language: str, code: Word, context: _Context, *, is_file: bool = False) -> None:
        known = replace(context.known, learns=False) if code.computed else context.known
        if language == Language.FOREIGN_SHELL:
            self.give_up_on_foreign(program, code.text)
        if language in (Language.SHELL, Language.FOREIGN_SHELL):
            if code.computed and not is_file:
                self.give_up(code.text or program, f"{program} runs shell text that is only known when it runs")
            known = known.later() if program in ("trap", "eval") else known.in_child()
            self._shell(code.text, context.inner(replace(known, arguments_are_judged=True) if is_file else known))
            return
        self._budget.spend(characters=len(code.text))
        reading = read_code(language, code, program)
        targets = self._files.doubted(located_words(map(Word, reading.targets), known.folders))
        part = Part((program, code.text), reading.command_class, f"{program} {reading.reason}")
        self.parts.append(replace(part, folders=known.folders, targets=targets, routine=reading.routine))
        for text in reading.shell:
            start = len(self.parts)
            self._shell(text, context.inner(known.in_child().without([FOLDER])))
            if "${field}" in text or text.endswith(" $more"):  # code that builds a command is no more than unknown
                self.parts[start:] = [replace(part, opaque=False) for part in self.parts[start:]]

    def _as_subshell(self, arithmetic: str, context: _Context) -> None:
        """Any variable reads as an unfamiliar program, so only a known one that destroys something counts."""
        start = len(self.parts)
        findings = Findings()
        self._tokens(Scanner(arithmetic, self._budget, findings, context.depth).scan(), context)
        self.parts[start:] = [
            replace(part, command_class=CommandClass.UNKNOWN, reason=f"dash runs this arithmetic, and {part.reason}")
            for part in self.parts[start:]
            if part.command_class is CommandClass.DESTRUCTIVE and look_up(part.argv[0])
        ]
        for inside in findings.arithmetic:
            self._as_subshell(inside, context.inner())

    def _tokens(self, tokens: list[Token], context: _Context) -> None:
        commands, valid = group(tokens)
        if not valid:
            self.give_up(" ".join(word.text for each in commands for word in each.words), "the text is not valid shell")

        def visit(command: Command, known: Known) -> effects.Outcome:
            if command.defines and command.words:
                self.parts.append(_judge_definition(command.words[0].text, commands))
                self._budget.spend(steps=len(commands) // 8)
            return self._command(command, _Context(context.stdin, context.depth, known, context.is_guess))

        Flow(tokens, commands, visit, self._list_values).run(context.known)

    def _list_values(self, header: Command, known: Known) -> list[Value]:
        words = [word for each in expanded(header.words, known, self._files) for word in each]
        values = [effects.value_of(word, word.text) for word in words]
        return [value for each in values for value in each] if all(values) else []

    def _command(self, command: Command, outer: _Context) -> effects.Outcome:
        known = outer.known
        alternatives = expanded(command.words, effects.for_own_words(command, known), self._files)
        filled = self._filled(command, known)
        self._budget.spend(steps=1 + len(known.values) // 16 + 3 * len(command.redirects))
        context = outer.fed(input_of(filled, outer.stdin, self._files))
        for words in alternatives if command.runs else ():
            self._argv(words, context)
        output = output_of(filled, self._files) if command.redirects else None
        for redirect in command.redirects:
            for [target] in expanded([redirect.target], known, self._files, split=False):
                if part := judge_redirect(Redirect(redirect.operator, target), output, known.folders):
                    self.parts.append(replace(part, targets=self._files.doubted(part.targets)))
        self._files.note_output(filled, output, context.stdin)
        for word in (*command.words, *(each.body or each.target for each in command.redirects)):
            for tokens in word.substitutions:
                self._tokens(
                    tokens, context.inner().fed(Word(computed=True) if context.stdin or ">(" in word.text else None)
                )
        return effects.after(command, alternatives, known)

    def _filled(self, command: Command, known: Known, *, with_source: bool = True) -> Command:
        """With each value that is certain, for what the command reads and prints."""

        def certain(words: list[Word], *, split: bool = False) -> list[Word]:
            alternatives = expanded(words, known, self._files, split=split)
            return alternatives[0] if len(alternatives) == 1 else words

        if with_source and not (command.redirects or command.source):
            return command
        redirects = [
            Redirect(each.operator, certain([each.target])[0], each.body and certain([each.body])[0])
            for each in command.redirects
        ]
        source = self._filled(command.source, known, with_source=False) if with_source and command.source else None
        return replace(command, words=certain(command.words, split=True), redirects=redirects, source=source)

    def _argv(self, words: Sequence[Word], context: _Context) -> None:
        self._budget.spend(steps=4 + len(words) // 2, depth=context.depth)
        start = 0
        while start < len(words) and ASSIGNMENT.match(words[start].text):
            part, later = judge_assignment(words[start].text)
            self.parts.append(part)
            if later:
                self._shell(later, context.inner(Known().elsewhere()).fed(None))
            start += 1
        if start < len(words):
            self._program(words[start], words[start + 1 :], context)

    def _program(self, first: Word, arguments: Sequence[Word], context: _Context) -> None:
        folder, _, name = first.text.removeprefix("=").rpartition("/")  # zsh expands `=rm` to its path
        argv = (name, *(word.text for word in arguments if not word.supplied))
        if _is_computed(first, name):
            reason = f"the program {first.text[:_SHOWN_CHARACTERS]} is only known when it runs"
            is_hidden = not (first.text == "$@" and context.known.arguments_are_judged)
            self.parts.append(Part((first.text, *argv[1:]), CommandClass.UNKNOWN, reason, is_hidden))
            if not folder:
                self._guess(name, CommandClass.UNKNOWN, arguments, context)
                return
        if loads_settings(name, arguments):
            self.parts.append(Part(argv, CommandClass.UNKNOWN, f"{name} loads a tool's settings into the shell"))
            return
        verdict = judge_program(name, arguments, has_input=context.stdin is not None)
        part = self._part(argv, verdict, arguments, context.known)
        if folder and part.command_class is CommandClass.READ and not _SYSTEM_FOLDER.fullmatch(folder):
            part = replace(part, command_class=CommandClass.UNKNOWN, reason=f"{first.text} may not be the usual {name}")
        self.parts.append(part)
        self._files.note_program(usual_name(name), arguments, context.known.folders)
        if part.command_class is not CommandClass.READ or verdict.code:
            self._written_scripts(first, arguments, context)
        self._passed_on(name, verdict, arguments, context)

    def _part(self, argv: tuple[str, ...], verdict: Verdict, arguments: Sequence[Word], known: Known) -> Part:
        folders = (UNKNOWN,) if verdict.moves else known.folders
        targets = self._files.doubted(located_words(verdict.destroys, folders)) if verdict.destroys else ()
        routine = bool(verdict.routine) and not (verdict.routine == "jobs" and known.is_elsewhere)
        supplied = located_words((word for word in arguments if word.supplied or word.stands_for), folders)
        return Part(
            argv,
            verdict.command_class,
            verdict.reason,
            verdict.opaque,
            folders,
            targets,
            routine,
            supplied,
            verdict.may_pass_on,
        )

    def _passed_on(self, name: str, verdict: Verdict, arguments: Sequence[Word], context: _Context) -> None:
        """Whatever the program runs in its turn."""
        stdin = context.stdin
        if not verdict.in_place and (verdict.code or verdict.stdin):
            context = _Context(stdin, context.depth, context.known.elsewhere(), context.is_guess)
        if verdict.stdin and stdin:
            self._code(name, verdict.stdin, stdin, context.fed(None))
        for kind, words in verdict.code:
            is_from_input = stdin and name.endswith("xargs") and not any(each.text[:2] == "-a" for each in arguments)
            listed = (
                found_paths(arguments)
                if kind == "command:found"
                else stdin.stands_for
                if stdin and is_from_input
                else ()
            )
            self._budget.spend(steps=len(arguments) // 4)
            for language, inner in unwrap(kind, words, listed):
                if language == "command":
                    self._argv(inner, context.inner())
                elif language == "maybe":
                    self._guess(name, verdict.command_class, inner, context)
                else:
                    self._code(name, language, inner[0], context)
        if verdict.may_pass_on:
            self._guess(name, verdict.command_class, arguments, context)

    def _written_scripts(self, first: Word, arguments: Sequence[Word], context: _Context) -> None:
        for interpreter, language, content in scripts_run(first, arguments, self._files):
            self._budget.spend()
            if (key := (content.text, context.known.folders)) not in self._scripts_seen:
                self._scripts_seen.add(key)
                self._code(interpreter, language, content, context, is_file=True)

    def _guess(self, program: str, its_class: CommandClass, arguments: Sequence[Word], context: _Context) -> None:
        if context.is_guess:  # the outer guess tries these arguments too
            return
        for language, words in guessing.candidates(arguments):
            inner = _Context(context.stdin, context.depth + 1, context.known.elsewhere(), language == "command")
            start = len(self.parts)
            self._budget.spend(steps=12)
            if language == "command":
                self._argv(words, inner)
            else:
                self._code(program, language, words[0], inner)
            self.parts[start:] = guessing.believable(self.parts[start:], program, its_class)


def _judge_definition(name: str, commands: list[Command]) -> Part:
    def calls_it(command: Command | None) -> bool:
        return bool(command and command.words and command.words[0].text == name)

    if any(calls_it(command) and calls_it(command.source) for command in commands):
        return Part(("function", name), CommandClass.DESTRUCTIVE, f"{name} pipes into itself, as a fork bomb does")
    return Part(("function", name), CommandClass.WRITE, f"changes what the name {name} runs")


def _is_computed(word: Word, name: str) -> bool:
    """A script in an unknown folder is no more hidden than one in a known folder."""
    is_test = word.text in ("[", "[[")
    is_named = "/" in word.text and bool(_PLAIN_NAME.fullmatch(name))
    is_hidden = (word.computed and not is_named) or (word.pattern and not is_test) or bool(_STAND_IN.search(name))
    return is_hidden or "{}" in name or word.text.startswith(("!", "^"))
