"""Puts the known values of variables and substitutions into words."""

import itertools
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

from tmux_mcp.policy.commands.flow.known import MOST_VALUES, Known, Value
from tmux_mcp.policy.commands.flow.written import WrittenFiles
from tmux_mcp.policy.commands.paths import FRESH_TEMP_PATH, GLOB, TEMP_FOLDERS
from tmux_mcp.policy.commands.syntax.tokens import Expansion, Word
from tmux_mcp.policy.commands.variables import ASSIGNMENT

_VARIABLE = re.compile(r"\$(\w+|[$!])|\$\{(\w+|[$!])(:?[?-][^{}]*)?\}")
_SUBSTITUTION = re.compile(r"(?:\$\(|`)\s*([^;&|<>()`\n]*?)(?: +2> ?/dev/null)? *[)`]")
_TEMP_FOLDER = re.compile(r"\$\{TMPDIR:?-/tmp/?\}")
_ZSH_MODIFIER = re.compile(r":[aAhtre]|\[")
_TEMPLATE = re.compile(r"[\w.-]*XXX[\w.-]*")
_LONGEST_SUBSTITUTION = 200
_MOST_GROWTH = 50_000  # characters


def expanded(words: Sequence[Word], known: Known, files: WrittenFiles, *, split: bool = True) -> list[list[Word]]:
    """The words once for each combination of values. What is not known stays as it was written."""
    if not any(word.expansions for word in words):
        return [list(words)]
    sources = Counter(word.text[each.start : each.end] for word in words for each in word.expansions)
    choices: dict[str, tuple[Value, ...]] = {}
    combinations = 1
    for source in sources:
        values = _values_of(source, known, files)
        if values and combinations * len(values) <= MOST_VALUES:
            choices[source] = values
            combinations *= len(values)
    growth = sum(sources[source] * (20 + len(values[0].text)) for source, values in choices.items())
    if not choices or (growth + len(words)) * combinations > _MOST_GROWTH:
        return [list(words)]
    splits_at_blanks = "IFS" not in known.unsettled
    # An assignment's value is one word, also after `export`.
    return [
        [
            filled
            for word in words
            for filled in _filled(word, chosen, split and not ASSIGNMENT.match(word.text), splits_at_blanks)
        ]
        for chosen in (dict(zip(choices, each, strict=True)) for each in itertools.product(*choices.values()))
    ]


def _filled(word: Word, chosen: Mapping[str, Value], split: bool, splits_at_blanks: bool) -> list[Word]:
    if not word.expansions:
        return [word]
    fields: list[list[str]] = [[]]
    position, computed, pattern = 0, False, word.pattern
    for each in word.expansions:
        source, is_bare = word.text[each.start : each.end], split and not each.quoted
        value = chosen.get(source)
        if value is None or _is_modified(word, each) or (is_bare and not splits_at_blanks):
            value = Value(source, computed=True)
        first, *others = re.split(r"[ \t\n]+", value.text) if is_bare and not value.computed else [value.text]
        fields[-1] += [word.text[position : each.start], first]
        fields += [[other] for other in others]
        computed |= value.computed
        pattern |= not value.computed and bool(GLOB.search(value.text))
        position = each.end
    fields[-1].append(word.text[position:])
    texts = [text for text in map("".join, fields) if text or word.quoted or not split]
    return [replace(word, text=text, computed=computed, pattern=pattern, expansions=[]) for text in texts]


def _is_modified(word: Word, expansion: Expansion) -> bool:
    """To zsh, `$dir:h` is the folder above."""
    return word.text[expansion.end - 1] not in "})`" and bool(_ZSH_MODIFIER.match(word.text, expansion.end))


def _values_of(source: str, known: Known, files: WrittenFiles) -> tuple[Value, ...]:
    if len(source) > _LONGEST_SUBSTITUTION:
        return ()
    if variable := _VARIABLE.fullmatch(source):
        values = known.values.get(variable[1] or variable[2], ())
        if not values and _TEMP_FOLDER.fullmatch(source):
            return (Value("/tmp"),)
        return values if not variable[3] or all(value.text for value in values) else ()
    command = _SUBSTITUTION.fullmatch(_TEMP_FOLDER.sub("/tmp", source))
    text = _output(command[1].replace('"', "").replace("'", "").split(), files) if command else None
    return (Value(text),) if text else ()


def _output(words: list[str], files: WrittenFiles) -> str | None:
    """What a command prints, or something of the same kind."""
    match words:
        case ["mktemp" | "gmktemp", *arguments]:
            return _fresh_path(arguments)
        case ["jobs", "-p" | "-pr" | "-rp"]:
            return "$!"
        case ["date", "+%s" | "+%s%N"]:
            return "$EPOCHSECONDS"
        case ["which", name] | ["command", "-v", name] if re.fullmatch(r"[\w.+-]+", name):
            return name
        case ["cat", name] if [each.text.strip() for each in files.contents(name)] == ["$!"]:
            return "$!"
    return None


def _fresh_path(arguments: list[str]) -> str | None:
    """None unless it lies at the top of the temp folder, where mktemp does not fail and print nothing."""
    places = [word.removeprefix("--tmpdir=") for word in arguments if word[0] != "-" or word.startswith("--tmpdir=")]
    if any("$" in word or (word[0] == "-" and "/" in word and word[:9] != "--tmpdir=") for word in arguments):
        return None
    folders = [place for place in places if place.rstrip("/") in TEMP_FOLDERS]
    names = [place for place in places if place not in folders]
    if "-p" in arguments and not folders:
        return None
    if folders or {"-t", "--tmpdir"} & set(arguments):
        return None if any("/" in name for name in names) else FRESH_TEMP_PATH
    parted = [name.rpartition("/") for name in names if name[0] != "."]  # not the value of --suffix
    in_temp = all(folder in TEMP_FOLDERS and _TEMPLATE.fullmatch(name) for folder, _, name in parted)
    return FRESH_TEMP_PATH if in_temp and not any("XXX" in name for name in names if name[0] == ".") else None
