"""Cuts shell text into words, redirects, operators and reserved words.

tree-sitter-bash loses commands around backticks, heredocs, escapes and redirects without reporting an error,
so those are read here and the grammar sees only placeholders for them.
"""

import re
from dataclasses import dataclass, field

from tmux_mcp.policy.commands.syntax.tokens import Redirect, Token, Word
from tmux_mcp.policy.commands.syntax.words import WordReader

_BLANKS = re.compile(r"(?:[ \t]|\\\n(?!\Z))*+")
_COMMENT = re.compile(r"#[^\n]*")
# Most words are bare or wholly quoted, and need none of the word reader's care.
_SIMPLE_WORD = re.compile(
    r"""(?:(?![#!])([^ \t\n;&|<>()'"`$\\*?\[{]++)|'([^'\\]*+)'|"([^"`$\\]*+)")(?=[ \t\n;&|)]|\Z)"""
)
_LINE = re.compile(r"([^\n]*)\n?")
_REDIRECT = re.compile(r"(?:\d{1,4}|\{\w+\})?(?:<<<|<<-?|<[>&]|>[>&|]|[<>](?!\())|&>>?")
_OPERATOR = re.compile(r";;&?|;&|&&|\|\||\|&|[;&|\n()]")
_TEST_OPERATOR = re.compile(r"&&|\|\||[<>](?!\()|[()|\n]")
_NO_PARAMETERS = re.compile(r"\([ \t]*\)")
_ARRAY_NAME = re.compile(r"\w+\+?=")
_BLOCK_AHEAD = re.compile(r"[ \t]+(?:-p[ \t]+)?(?=\(|(?:\{|!|\[\[|if|for|while|until|case)\s)")
_COMMAND_LIKE = re.compile(r"\(\(\s*[A-Za-z/][\w/]*\s+-*[A-Za-z/~.]")
_NO_ARITHMETIC = re.compile(r"""[;'\\]|[\w"]\s++[\w"$]""")
_SUBSTITUTES = re.compile(r"\$[({]|`")
_CLOSERS = {"if": "fi", "case": "esac", "{": "}", "(": ")"} | dict.fromkeys(("for", "select", "while", "until"), "done")
_RESERVED = frozenset({*_CLOSERS, *_CLOSERS.values(), "then", "elif", "else", "do", "function"})
_SPECIAL = _RESERVED | {"in", "[[", "end", "!", "time"}
_BEFORE_A_NAME = ("for", "select", "case", "function")
_BEFORE_MORE = ("&&", "||", "|", "|&", "()")


@dataclass
class _Level:
    """One list of commands: the whole text, or the inside of a substitution."""

    tokens: list[Token] = field(default_factory=list)
    awaited: list[str] = field(default_factory=list)  # what closes each open block
    heredocs: list[Redirect] = field(default_factory=list)

    def back(self, count: int) -> Token:
        return self.tokens[-count] if len(self.tokens) >= count else "\n"

    @property
    def at_command(self) -> bool:
        last = self.back(1)
        return self.back(2) == "function" or (isinstance(last, str) and last not in (*_BEFORE_A_NAME, "in"))

    def add(self, mark: str) -> None:
        self.tokens.append(mark)
        if mark in _CLOSERS:
            self.awaited.append(_CLOSERS[mark])
        elif self.awaited[-1:] == [mark]:
            self.awaited.pop()


class Scanner(WordReader):
    """Cuts shell text into tokens."""

    def scan(self, *, nested: bool = False) -> list[Token]:
        level = _Level()
        while self.take(_BLANKS) and self.position < len(self.text):
            self.budget.spend(depth=self.depth + len(level.awaited))
            if nested and not level.awaited and self.at(")"):
                self.position += 1
                if level.heredocs:
                    self.findings.doubts.append("has a heredoc that outlasts its substitution")
                return level.tokens
            self._read_token(level)
        if nested or level.awaited or level.heredocs or level.back(1) in _BEFORE_MORE:
            self.run_out()
        return level.tokens

    def read_parenthesised(self) -> list[Token]:
        self.depth += 1
        tokens = self.scan(nested=True)
        self.depth -= 1
        return tokens

    def scan_apart(self, text: str) -> list[Token]:
        return Scanner(text, self.budget, self.findings, self.depth + 1).scan()

    def _read_token(self, level: _Level) -> None:
        if simple := self.take(_SIMPLE_WORD):
            self._place_word(level, Word(simple[1] or simple[2] or simple[3] or "", quoted=not simple[1]))
        elif comment := self.take(_COMMENT):
            self.findings.comments.append(comment[0])
        elif redirect := self.take(_REDIRECT):
            self._read_redirect(level, redirect[0])
        elif self.at("("):
            self._read_parenthesis(level)
        elif operator := self.take(_OPERATOR):
            if operator[0] != "\n" or level.back(1) not in _BEFORE_MORE:
                level.add(operator[0])
            while operator[0] == "\n" and level.heredocs:
                self._read_heredoc(level.heredocs.pop(0))
        else:
            self._place_word(level, self.read_word())

    def _place_word(self, level: _Level, word: Word) -> None:
        bare = "" if word.quoted else word.text
        if bare not in _SPECIAL and not bare.endswith("="):
            level.tokens.append(word)
        elif bare in ("in", "do") and level.back(2) in _BEFORE_A_NAME:
            level.add(bare)
        elif self.at("(") and _ARRAY_NAME.fullmatch(bare):
            level.tokens.append(self._read_array(word))
        elif not level.at_command:
            level.tokens.append(word)
        elif bare in _RESERVED:
            level.add(bare)
        elif bare == "[[":
            level.tokens += [word, *self._read_test()]
        elif bare == "end" and level.awaited:  # fish has finished its block, and waits for nothing
            level.add(level.awaited[-1])
            self.findings.doubts.append("has a fish block")
        elif bare == "!" and not self.at("("):
            level.add(bare)
        elif not (bare == "time" and self.take(_BLOCK_AHEAD)):
            level.tokens.append(word)

    def _read_parenthesis(self, level: _Level) -> None:
        word = Word()
        if self.take(_NO_PARAMETERS):
            level.add("()")
        elif self.at("((") and (level.at_command or level.back(1) == "for") and self.read_arithmetic(word, 2):
            if level.back(1) != "for":
                self._doubt_arithmetic(word)
            level.tokens += [word] if level.back(1) == "for" else [Word("let"), word]
        elif level.at_command or level.back(1) == "in":
            self.position += 1
            level.add("(")
        else:
            self.findings.doubts.append("has parentheses that fish or zsh may run as a command")
            self.read_substitution(word, 1)
            level.tokens.append(word)

    def _doubt_arithmetic(self, word: Word) -> None:
        self.findings.arithmetic.append(word.text[2:-2])
        if _COMMAND_LIKE.match(word.text) or _NO_ARITHMETIC.search(_SUBSTITUTES.split(word.text, 1)[0]):
            self.findings.doubts.append("has arithmetic that some shells run as a command")

    def _read_array(self, word: Word) -> Word:
        start = self.position
        self.position += 1
        while self.take(_BLANKS) and self.position < len(self.text) and not self.at(")"):
            if self.at("\n"):
                self.position += 1
            elif operator := self.take(_OPERATOR) or self.take(_REDIRECT):
                self.findings.doubts.append(f"has {operator[0]} inside an array")
            elif not self.take(_COMMENT):
                word.substitutions += self.read_word().substitutions
        if not self.take(_OPERATOR):
            self.run_out()
        word.text += self.text[start : self.position]
        return word

    def _read_test(self) -> list[Word]:
        """Inside `[[ ]]`, operators are only words."""
        words: list[Word] = []
        while self.take(_BLANKS) and self.position < len(self.text):
            if self.at((";", "&")) and not self.at("&&"):
                self.findings.doubts.append("cannot be parsed as shell")
                return words
            operator = self.take(_TEST_OPERATOR)
            words.append(Word(operator[0]) if operator else self.read_word())
            if words[-1].text == "]]" and not words[-1].quoted:
                return words
        self.run_out()
        return words

    def _read_redirect(self, level: _Level, operator: str) -> None:
        self.take(_BLANKS)
        redirect = Redirect(operator, Word() if self.at("#") else self.read_word())
        level.tokens.append(redirect)
        if not (redirect.target.text or redirect.target.quoted):
            self.findings.doubts.append("has a redirect with no target")
        elif operator.lstrip("0123456789") in ("<<", "<<-"):
            level.heredocs.append(redirect)

    def _read_heredoc(self, redirect: Redirect) -> None:
        lines: list[str] = []
        while self.position < len(self.text) and (found := self.take(_LINE)):
            line = found[1].lstrip("\t") if redirect.operator.endswith("-") else found[1]
            if lines and not redirect.target.quoted and (len(lines[-1]) - len(lines[-1].rstrip("\\"))) % 2:
                line = lines.pop()[:-1] + line
            if line == redirect.target.text:
                break
            lines.append(line)
        else:
            self.run_out()
        body = "\n".join([*lines, ""])
        redirect.body = Word(body if redirect.target.quoted else "")
        if not redirect.target.quoted:
            Scanner(body, self.budget, self.findings, self.depth + 1).read_expanding(redirect.body, heredoc=True)
