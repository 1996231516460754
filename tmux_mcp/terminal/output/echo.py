"""Tells the echo of typed text from a program's answer to it."""

import re
from collections import Counter
from os.path import commonprefix

_PROMPT_END = re.compile(r"(?:[$#%>❯➜]|\.\.\.:?) +$")  # noqa: RUF001
_TELLING_LETTERS = 12
_LINE_BREAK = re.compile(r"[\r\n]+")


class Echo:
    """Removes the echo of typed text from a pane's output.

    Text is echo when it stands first on a line (once), or after a prompt (any number of times).
    A line editor draws a line again and again, whereas `cat` prints it once more as its answer.
    """

    def __init__(
        self, typed: str = "", *, earlier: str = "", prompt: str = "", shown: bool = True, anywhere: bool = False
    ) -> None:
        """`earlier` was typed before on the same line, and `prompt` is what stood left of the cursor.

        A full-screen program may draw the text `anywhere`. One word is not looked for there, as it may as well be
        the program's own: a key, or what a search finds.
        """
        self._letters = "".join(filter(str.isalpha, typed)) if anywhere and len(typed.split()) > 1 else ""
        lines = [line.strip() for line in _LINE_BREAK.split(typed)]
        self._expected = Counter(filter(None, lines) if shown else ())
        whole_line = (earlier + _LINE_BREAK.split(typed, 1)[0]).strip()
        self._typed = {*lines, whole_line} - {""}
        self._lengths = sorted({len(line) for line in self._typed}, reverse=True)
        self._prompts = {prompt.strip(), prompt.removesuffix(earlier).strip()} - {""}
        self.typed, self.size = typed, len(typed.encode(errors="replace"))

    def removed_from(self, text: str, *, at_start: bool = True) -> str:
        if not self._typed:
            return text
        text = _less_drawn(self._letters, text) if self._letters else text
        expected = self._expected.copy() if at_start else Counter()
        *lines, last = text.split("\n")
        kept = [self._without_echo(line, expected) for line in lines]
        return "\n".join([*kept, "" if self._is_arriving(last, expected) else self._without_echo(last, expected)])

    def _without_echo(self, line: str, expected: Counter[str]) -> str:
        bare = line.strip()
        for length in self._lengths:
            if (typed := bare[-length:]) in self._typed:
                before = bare[:-length]
                if self._is_prompt(before) or (not before and expected[typed] > 0):
                    expected[typed] -= 1
                    return ""
            if expected[typed := bare[:length]] > 0:  # the answer follows on the same line
                expected[typed] -= 1
                return bare[length:]
        return line

    def _is_arriving(self, line: str, expected: Counter[str]) -> bool:
        """Whether an unfinished line is the first part of an echo."""
        bare = line.strip()
        endings = {bare, *(bare.removeprefix(prompt).strip() for prompt in self._prompts)}
        awaited = +expected
        return any(typed.startswith(end) and typed != end for typed in awaited for end in endings if end)

    def _is_prompt(self, before: str) -> bool:
        return before.strip() in self._prompts or bool(_PROMPT_END.search(before[-20:]))


def _less_drawn(typed_letters: str, text: str) -> str:
    """Only letters are compared, as a box, line numbers or wrapping may come between them."""
    places = [index for index, char in enumerate(text) if char.isalpha()]
    letters, opening = "".join(text[index] for index in places), typed_letters[:_TELLING_LETTERS]
    kept, done, at = [], 0, 0
    while (at := letters.find(opening, at)) >= 0:
        kept.append(text[done : places[at]])
        at += len(commonprefix([typed_letters, letters[at : at + len(typed_letters)]]))  # noqa: RUF071
        done = places[at - 1] + 1
    return "".join([*kept, text[done:]])
