"""Follows keys through a line, as far as every line editor agrees on them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Self

_KEYS = re.compile(r"\x1b(?:\[[0-?]*[@-~]|O.)|[\x00-\x1f\x7f]|[^\x00-\x1f\x7f]+", re.DOTALL)
_SUBMITS = ("\r", "\n", "\x0f", "\x1bOM")
_CANCELS = ("\x03", "\x1a")
_ERASES = ("\x7f", "\x08", "\x15", "\x17")
_ESCAPE, _END_OF_INPUT = "\x1b", "\x04"
_PASTE_START, _PASTE_END = "\x1b[200~", "\x1b[201~"
_CLICKS = ("\x1b[<0;", "\x1b[<2;")  # on a button, as good as Enter
_ONLY_EDITS = re.compile(r"[\x01\x02\x05\x06\x0b\x0c\x0e\x10\x12\x14\x19\t]|\x1b(?:[\[O][A-DHF]|\[[134]~)")


class _Effect(Enum):
    """What one key does to the line."""

    INSERT = auto()
    ERASE = auto()
    SUBMIT = auto()
    CANCEL = auto()
    BRACKET = auto()  # starts or ends a paste
    PASTED_NEWLINE = auto()
    OBSCURE = auto()  # recalls, completes or moves, so that only the screen can show the line
    MAY_RUN = auto()  # likewise, and may run it too
    NONE = auto()


@dataclass
class Edit:
    """A line being edited, with what the keys so far have submitted."""

    line: str = ""
    certain: bool = True  # the keys so far have only one meaning
    known: bool = True  # `line` is at least a fair guess
    fullscreen: bool = False
    pasting: bool = False  # between brackets, where a newline is only text
    finished: list[str] = field(default_factory=list)  # submitted
    at_risk: list[str] = field(default_factory=list)  # there when a key came that might run it
    cancelled: bool = False
    _pasted: str = ""  # whole lines, which a program that ignores the brackets has run, even if they are then erased
    _pasted_to: int = 0  # where in `line` they end

    @property
    def finished_text(self) -> str:
        return "".join(f"{line}\n" for line in self.finished)

    def feed(self, keys: str) -> Iterator[int]:
        """Yields the offset of each key that would submit a line which only the screen can show."""
        for found in _KEYS.finditer(keys):
            effect = self._effect_of(found[0])
            if (effect is _Effect.SUBMIT and not self.certain) or (effect is _Effect.MAY_RUN and not self.known):
                yield found.start()
            self._apply(effect, found[0])
        self._note_pasted()

    def fed(self, keys: str) -> Self:
        """Feeds all the keys, for a caller that needs only the outcome."""
        list(self.feed(keys))
        return self

    def _effect_of(self, key: str) -> _Effect:
        if key in (_PASTE_START, _PASTE_END):
            return _Effect.BRACKET
        if self.pasting and key in "\r\n":
            return _Effect.PASTED_NEWLINE
        if key in _SUBMITS:
            return _Effect.SUBMIT
        if key in _CANCELS or (key == _ESCAPE and self.fullscreen):
            return _Effect.CANCEL
        if key in _ERASES:
            return _Effect.ERASE
        if key >= " " or (key == "\t" and (self.fullscreen or self.pasting)):
            return _Effect.INSERT
        if key.startswith(_CLICKS):
            return _Effect.MAY_RUN
        if self.fullscreen or (key == _END_OF_INPUT and self.certain and not self.line):
            return _Effect.NONE
        # C-x C-e, M-C-e and C-d can run a line, and zsh's Tab runs its substitutions.
        substitutes = key == "\t" and ("$(" in self.line or "`" in self.line)
        return _Effect.OBSCURE if _ONLY_EDITS.fullmatch(key) and not substitutes else _Effect.MAY_RUN

    def _apply(self, effect: _Effect, key: str) -> None:
        match effect:
            case _Effect.INSERT:
                self.line += key
            case _Effect.ERASE:
                self.line = _shortened(self.line, key)
                self._pasted_to = min(self._pasted_to, len(self.line))
                self.certain = self.certain and self.fullscreen
            case _Effect.SUBMIT:
                self._submit()
            case _Effect.CANCEL:
                self.cancelled = True
                self._start_line()
            case _Effect.BRACKET:
                self.pasting = key == _PASTE_START
            case _Effect.PASTED_NEWLINE:
                self.line += "\n"
                self._pasted += self.line[self._pasted_to :]
                self._pasted_to = len(self.line)
            case _Effect.MAY_RUN:
                if self.known and self.line:
                    self.at_risk.append(self.line)
                self.certain = self.known = False
            case _Effect.OBSCURE:
                self.certain = self.known = False

    def _submit(self) -> None:
        if self.known:
            self.finished.append(self.line)
            if self.line.startswith(self._pasted):
                self._pasted = ""
        self._start_line()

    def _note_pasted(self) -> None:
        if self._pasted:
            self.at_risk.append(self._pasted)
        self._pasted, self._pasted_to = "", 0

    def _start_line(self) -> None:
        self._note_pasted()
        self.line, self.certain, self.known = "", True, True


def _shortened(line: str, key: str) -> str:
    if key == "\x17":
        return line[: line.rstrip().rfind(" ") + 1]
    return "" if key == "\x15" else line[:-1]
