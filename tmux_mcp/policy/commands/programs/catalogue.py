"""Loads the family files. docs/judging.md describes their keys."""

import functools
import tomllib
from dataclasses import dataclass
from importlib.resources import files
from typing import Any

from tmux_mcp.policy.commands.programs.rules import Rule, parse_rule
from tmux_mcp.programs.lookup import BY_NAME
from tmux_mcp.programs.profile import Language

_TABLE_OF_SHELLS = {Language.SHELL: "sh", Language.FOREIGN_SHELL: "nu"}  # for those without one of their own


@dataclass(frozen=True)
class Program:
    """One table of a family file: how to read a program's arguments, and the rules that judge them."""

    name: str  # the first in its table
    spelling: str  # the one that it was looked up by
    rules: tuple[Rule, ...]
    values: frozenset[str]  # options that take a value
    attached: frozenset[str]  # options that take a value only if it is joined to them
    code: dict[str, str]  # options whose value is code, and its language
    stdin: str  # the language of its input, if it runs that
    help: frozenset[str]  # options that make it print help, wherever they stand
    options_end: int  # after this many operands, everything is an operand
    single_dash: bool  # `-name` is one option, not four
    verbs: bool  # its subcommands mean what the shared verbs say
    in_place: bool = False  # what it runs starts in the same folder, on the same machine
    paths_from: int = 0  # how many operands come before its paths


def find_program(name: str) -> Program | None:
    return _compile(name) if name in tables() else None


def find_subcommand(program: Program, word: str) -> Program | None:
    """`podman exec` has no table, and so shares that of `docker exec`."""
    return find_program(f"{program.spelling} {word}") or find_program(f"{program.name} {word}")


def read_data(name: str) -> dict[str, Any]:
    return tomllib.loads((files(__package__) / name).read_text(encoding="utf-8"))


@functools.cache
def tables() -> dict[str, dict[str, Any]]:
    """Each program's table, under each of its names."""
    found: dict[str, dict[str, Any]] = {}
    for family in (files(__package__) / "families").iterdir():
        if not family.name.endswith(".toml"):
            continue
        for heading, table in read_data(f"families/{family.name}").items():
            names = [name.strip() for name in table.get("names", heading).split(",")]
            if repeated := found.keys() & names:
                raise ValueError(f"{family.name} describes {sorted(repeated)} again")
            found |= dict.fromkeys(names, table | {"name": names[0]})
    return found | _tables_of_profiles(found)


def _tables_of_profiles(written: dict[str, dict[str, Any]]) -> dict[str, dict[str, Any]]:
    """A profile lends a table its other names, and the language of its input."""
    return {
        name: table | {"stdin": profile.language}
        for name, profile in BY_NAME.items()
        if profile.language
        for heading in (_TABLE_OF_SHELLS.get(profile.language, ""), profile.name, name)  # the last that exists wins
        if (table := written.get(heading))
    }


@functools.cache
def _compile(name: str) -> Program:
    table = tables()[name]
    code = {option: language for language, options in table.get("code", {}).items() for option in options.split()}
    return Program(
        name=table["name"],
        spelling=name,
        rules=tuple(parse_rule(line) for line in table.get("rules", "").splitlines() if line.strip()),
        values=frozenset(table.get("values", "").split()) | frozenset(code),
        attached=frozenset(table.get("attached", "").split()),
        code=code,
        stdin=table.get("stdin", ""),
        help=frozenset(table.get("help", "").split()),
        options_end=table.get("options_end", 0),
        single_dash=table.get("single_dash", False),
        verbs=table.get("verbs", False),
        in_place=table.get("in_place", False),
        paths_from=table.get("paths_from", 0),
    )
