"""Reads one shell word: its quotes, escapes, expansions and substitutions."""

import re
from abc import ABC, abstractmethod

from tmux_mcp.policy.commands.syntax.escapes import decode_escapes
from tmux_mcp.policy.commands.syntax.tokens import Budget, Expansion, Findings, Token, Word

_PLAIN = re.compile(r"""[^ \t\n;&|<>()'"`$\\]+""")
_INSIDE = re.compile(r"""[^(){}'"`$\\<>]+""")
_QUOTED = re.compile(r"""[^"`$\\]+""")
_VARIABLE = re.compile(r"\$(?:[=~^]?\w+|[@*#?$!\[-])")
_ANSI_STRING = re.compile(r"\$'((?:[^'\\]|\\.)*+)'", re.DOTALL)
_BACKTICKS = re.compile(r"`((?:[^`\\]|\\.)*+)`", re.DOTALL)
_PATTERN = re.compile(r"[*?\[{]")
_EVALUATING = re.compile(r"\$\{(?:[\s|~]|\([^)]*e)|.*@P\}", re.DOTALL)
_HISTORY = re.compile(r"![!\w?$*^#:-]")
_SEPARATOR = re.compile(r"[;&|(>\n]")


class WordReader(ABC):
    """Reads words from shell text, and leaves the commands nested in them to a subclass."""

    def __init__(self, text: str, budget: Budget, findings: Findings, depth: int = 0) -> None:
        budget.spend(characters=len(text), depth=depth)
        self.text = text
        self.budget = budget
        self.findings = findings
        self.depth = depth
        self.position = 0

    @abstractmethod
    def read_parenthesised(self) -> list[Token]:
        """The commands from here to the closing parenthesis, which is consumed."""

    @abstractmethod
    def scan_apart(self, text: str) -> list[Token]:
        """The commands of another text."""

    def at(self, prefix: str | tuple[str, ...]) -> bool:
        return self.text.startswith(prefix, self.position)

    def take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if found := pattern.match(self.text, self.position):
            self.position = found.end()
        return found

    def run_out(self) -> None:
        self.findings.incomplete = True
        self.position = len(self.text)

    def read_word(self) -> Word:
        word = Word()
        if _HISTORY.match(self.text, self.position):
            self.findings.doubts.append("recalls text from the shell's history")
        while self.position < len(self.text):
            self.budget.spend()
            if plain := self.take(_PLAIN):
                word.text += plain[0]
                word.pattern |= bool(_PATTERN.search(plain[0]))
            elif not self._read_special(word):
                break
        return word

    def read_expanding(self, word: Word, *, heredoc: bool = False) -> None:
        """The rest of a double-quoted string, or the whole body of a heredoc."""
        while self.position < len(self.text):
            if plain := self.take(_QUOTED):
                word.text += plain[0]
            elif self.at("\\"):
                pair = self.text[self.position : self.position + 2]
                self.position += len(pair)
                escapes = pair[1:] in ("$", "`", "\\", "\n") or (pair == '\\"' and not heredoc)
                word.text += pair[1:].strip("\n") if escapes else pair
            elif self.at('"'):
                self.position += 1
                if not heredoc:
                    return
                word.text += '"'
            else:
                self._read_expansion(word, in_quotes=True)
        if not heredoc:
            self.run_out()

    def read_substitution(self, word: Word, opener: int) -> None:
        start = self.position
        self.position += opener
        word.substitutions.append(self.read_parenthesised())
        word.text += self.text[start : self.position]
        word.computed = True

    def read_arithmetic(self, word: Word, opener: int) -> bool:
        """False, with nothing consumed, if the parentheses turn out to be two subshells."""
        start, inner = self.position, Word()
        self.position += opener
        self._skip_to(")", inner, in_quotes=True)
        if not self.at(")"):
            self.position = start
            return False
        self.position += 1
        word.substitutions += inner.substitutions
        word.text += self.text[start : self.position]
        word.computed = True
        return True

    def _read_special(self, word: Word) -> bool:
        if self.at("'"):
            self._read_single_quoted(word)
        elif self.at(('"', '$"')):
            self.position = self.text.index('"', self.position) + 1
            word.quoted = True
            self.read_expanding(word)
        elif self.at("\\"):
            escaped = self.text[self.position + 1 : self.position + 2]
            self.position += 2
            word.text += escaped.strip("\n")
            word.quoted |= escaped != "\n"
            if not escaped or (escaped == "\n" and self.position == len(self.text)):
                self.run_out()
        elif self.at("$'"):
            word.quoted = True
            if found := self.take(_ANSI_STRING):
                word.text += decode_escapes(found[1]).partition("\0")[0]
            else:
                self.run_out()
        elif self.at(("$", "`")):
            self._read_expansion(word, in_quotes=False)
        elif self.at(("<(", ">(")):
            start = len(word.text)
            self.read_substitution(word, 2)
            word.expansions.append(Expansion(start, len(word.text), quoted=False))
        else:
            return False
        return True

    def _read_single_quoted(self, word: Word) -> None:
        word.quoted = True
        end = self.text.find("'", self.position + 1)
        if end < 0:
            word.text += self.text[self.position + 1 :]
            self.run_out()
            return
        content = self.text[self.position + 1 : end]
        word.text += content
        self.position = end + 1
        ends_in_escape = (len(content) - len(content.rstrip("\\"))) % 2
        if not ends_in_escape:
            return
        self.budget.spend(characters=(len(self.text) - end) // 16)
        if _SEPARATOR.search(self.text, end, max(end, self.text.rfind("'"))):
            self.findings.doubts.append("has a quote that fish and bash end in different places")

    def _read_expansion(self, word: Word, *, in_quotes: bool) -> None:
        start = len(word.text)
        self._read_expansion_source(word, in_quotes=in_quotes)
        if len(word.text) > start + 1:  # a lone `$` is only text
            word.expansions.append(Expansion(start, len(word.text), in_quotes))

    def _read_expansion_source(self, word: Word, *, in_quotes: bool) -> None:
        start = self.position
        if self.at("$("):
            if not (self.at("$((") and self.read_arithmetic(word, 3)):
                self.read_substitution(word, 2)
            return
        if self.at("${"):
            self.position += 2
            self._skip_to("}", word, in_quotes=in_quotes)
            if _EVALUATING.match(self.text, start, self.position):
                self.findings.doubts.append("has an expansion that runs its own value")
        elif found := self.take(_BACKTICKS):
            word.substitutions.append(self.scan_apart(re.sub(r"\\([`$\\])", r"\1", found[1])))
        elif self.at("`"):
            word.substitutions.append(self.scan_apart(self.text[start + 1 :]))
            self.run_out()
        elif not self.take(_VARIABLE):
            self.position += 1
            word.text += "$"
            return
        word.text += self.text[start : self.position]
        word.computed = True

    def _skip_to(self, closer: str, word: Word, *, in_quotes: bool) -> None:
        """Passes over the inside of `${...}` or `((...))`, keeping the substitutions in it."""
        inner = Word(substitutions=word.substitutions)
        self.depth += 1
        unclosed = 1
        while unclosed and self.position < len(self.text):
            self.budget.spend(depth=self.depth)
            # Within double quotes, a single quote does not stop a substitution.
            if self.take(_INSIDE) or (not (in_quotes and self.at(("'", "$'", "<", ">"))) and self._read_special(inner)):
                continue
            unclosed += (closer == ")" and self.at("(")) - self.at(closer)
            self.position += 1
        self.depth -= 1
        if unclosed:
            self.run_out()
