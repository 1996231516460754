"""Every module and class of the package says what it is."""

import ast
from pathlib import Path

import tmux_mcp

PACKAGE = Path(tmux_mcp.__file__).parent


def undocumented(source):
    tree = ast.parse(source)
    nodes = [node for node in ast.walk(tree) if isinstance(node, ast.Module | ast.ClassDef)]
    return [getattr(node, "name", "the module") for node in nodes if not (ast.get_docstring(node) or "").strip()]


def test_every_module_and_class_has_a_docstring():
    paths = sorted(PACKAGE.rglob("*.py"))
    missing = [f"{path.relative_to(PACKAGE)}: {name}" for path in paths for name in undocumented(path.read_bytes())]
    assert paths
    assert not missing, "Say in one plain sentence what each of these is:\n" + "\n".join(missing)


def test_the_check_finds_private_nested_and_blank_ones():
    source = 'class Told:\n  "Is."\n  class _Inner: ...\ndef make():\n  class Blank: " "\n'
    assert undocumented(source) == ["the module", "_Inner", "Blank"]
