"""Every name that d07b46a offered still exists, and takes the arguments that it took."""

import ast
import inspect
import re
import subprocess
import sys
import textwrap
from importlib import import_module
from inspect import Parameter
from itertools import groupby
from pathlib import Path

import pytest

import tmux_mcp
from tests.released.names import own_attributes

LINES = Path(__file__).with_name("d07b46a.txt").read_text().splitlines()
RELEASED = {
    module: [line.partition(":")[2] for line in lines][1:]
    for module, lines in groupby(LINES, lambda line: line.partition(":")[0])
}
POSITIONAL = (Parameter.POSITIONAL_ONLY, Parameter.POSITIONAL_OR_KEYWORD)


def instance_attributes(cls):
    for base in cls.__mro__:
        if base.__module__.startswith("tmux_mcp"):
            yield from inspect.get_annotations(base)
            yield from own_attributes(ast.parse(textwrap.dedent(inspect.getsource(base))))


def takes(function, released):
    """Whether every call that fitted the released parameters still fits."""
    now = inspect.signature(function).parameters
    kinds = {each.kind for each in now.values()}
    positions = [name for name, each in now.items() if each.kind in POSITIONAL]
    before_star = [word.rstrip("=") for word in re.sub(r"\*.*", "", released).replace(",", " ").split()]
    words = released.replace(",", " ").split()
    required = {name for name, each in now.items() if each.default is each.empty and each.kind.name[:3] != "VAR"}
    return (
        positions[: len(before_star)] == before_star
        and all(word.rstrip("=") in now for word in words if word[0] != "*")
        and required <= set(words)
        and (Parameter.VAR_POSITIONAL in kinds or not re.search(r"(?<!\*)\*\w", released))
        and (Parameter.VAR_KEYWORD in kinds or "**" not in released)
    )


def is_awaited(function):
    return inspect.iscoroutinefunction(function) or inspect.isasyncgenfunction(inspect.unwrap(function))


def is_kept(module, entry):
    path, parameters, is_async = re.fullmatch(r"([\w.]+)(?:\((.*)\))?( async)?", entry).groups()
    *owners, name = path.split(".")
    owner = module
    for each in owners:
        owner = getattr(owner, each, None)
    if not hasattr(owner, name):
        return inspect.isclass(owner) and parameters is None and name in instance_attributes(owner)
    found = getattr(owner, name)
    found = getattr(found, "__func__", found)
    if parameters is None or not inspect.isfunction(found):  # a decorator made a tool or a command of it
        return True
    return takes(found, parameters) and is_awaited(found) == bool(is_async)


@pytest.mark.parametrize("package", sorted({".".join(module.split(".")[:2]) for module in RELEASED}))
def test_released_names_and_signatures(package):
    modules = [module for module in RELEASED if ".".join(module.split(".")[:2]) == package]
    imported = {module: import_module(module) for module in modules}
    broken = [f"{name}:{entry}" for name in modules for entry in RELEASED[name] if not is_kept(imported[name], entry)]
    assert not broken, "\n".join(broken)


@pytest.mark.parametrize(
    ("function", "fits"),
    [
        (lambda a, b=1, *, c=1: 0, True),
        (lambda a, b=1, more=1, c=1: 0, True),
        (lambda a, b, *, c=1: 0, False),
        (lambda a, more=1, b=1, *, c=1: 0, False),
        (lambda renamed, b=1, *, c=1: 0, False),
        (lambda a, b=1: 0, False),
        (lambda a, b=1, *, c=1, more: 0, False),
    ],
)
def test_the_check_notices_a_changed_signature(function, fits):
    assert takes(function, "a, b=, *, c=") == fits


def test_what_is_offered_from_now_on():
    errors = import_module("tmux_mcp.errors")
    failures = {name for name in RELEASED["tmux_mcp.errors"] if inspect.isclass(getattr(errors, name, None))}
    parts = {"Settings", "build_gate", "Gate", "Caller", "TmuxMcpServer", "tool", "Args", "Risk"}
    assert set(tmux_mcp.__all__) == parts | failures
    assert [getattr(tmux_mcp, name).__name__ for name in tmux_mcp.__all__] == tmux_mcp.__all__


def test_importing_the_package_loads_none_of_it():
    loaded = "import sys, tmux_mcp; print(*sorted(name for name in sys.modules if name.startswith('tmux_mcp')))"
    done = subprocess.run([sys.executable, "-c", loaded], capture_output=True, text=True, check=True)
    assert done.stdout.split() == ["tmux_mcp", "tmux_mcp._forwards"]
