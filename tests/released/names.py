"""Lists the public names of a source tree, one a line. `python -m tests.released.names FOLDER` prints them."""

import ast
import sys
from pathlib import Path

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


def public_names(package):
    for path in sorted(package.rglob("*.py")):
        parts = path.relative_to(package.parent).with_suffix("").parts
        module = ".".join(parts).removesuffix(".__init__")
        if not any(part.startswith("_") for part in module.split(".")):
            yield module
            yield from (f"{module}:{entry}" for entry in dict.fromkeys(_members(ast.parse(path.read_text()).body)))


def own_attributes(definition):
    """What the methods of a class assign to `self`."""
    return [
        node.attr
        for node in ast.walk(definition)
        if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store) and ast.unparse(node.value) == "self"
    ]


def _members(body):
    for node in body:
        if isinstance(node, FUNCTIONS) and (_is_public(node.name) or node.name in ("__init__", "__call__")):
            is_value = any("property" in ast.unparse(each) for each in node.decorator_list)
            yield node.name if is_value else _signature(node)
        elif isinstance(node, ast.ClassDef) and _is_public(node.name):
            yield node.name
            members = [*_constructor(node), *_members(node.body), *filter(_is_public, own_attributes(node))]
            yield from (f"{node.name}.{member}" for member in members)
        elif isinstance(node, ast.Assign | ast.AnnAssign):
            stored = [each for each in ast.walk(_targets(node)) if isinstance(each, ast.Name)]
            names = [each.id for each in stored if isinstance(each.ctx, ast.Store)]
            yield from ast.literal_eval(node.value) if names == ["__all__"] else filter(_is_public, names)


def _targets(assignment):
    return ast.Tuple(assignment.targets) if isinstance(assignment, ast.Assign) else assignment.target


def _constructor(definition):
    """The one that `dataclass` writes, where no base adds fields."""
    if not definition.bases and any("dataclass" in ast.unparse(each) for each in definition.decorator_list):
        fields = [each for each in definition.body if isinstance(each, ast.AnnAssign)]
        words = [_field(each) for each in fields if "ClassVar" not in ast.unparse(each.annotation)]
        yield f"__init__({', '.join(['self', *words])})"


def _field(node):
    value = ast.unparse(node.value) if node.value else ""
    optional = "default" in value if value.startswith("field(") else bool(value)
    return "*" if node.target.id == "_" else node.target.id + "=" * optional


def _signature(node):
    """A parameter that has a default ends with `=`."""
    given = node.args
    positional = [*given.posonlyargs, *given.args]
    words = [each.arg + "=" * (at >= len(positional) - len(given.defaults)) for at, each in enumerate(positional)]
    words += [f"*{given.vararg.arg}"] if given.vararg else ["*"] * bool(given.kwonlyargs)
    words += [each.arg + "=" * bool(default) for each, default in zip(given.kwonlyargs, given.kw_defaults, strict=True)]
    words += [f"**{given.kwarg.arg}"] if given.kwarg else []
    return f"{node.name}({', '.join(words)}){' async' * isinstance(node, ast.AsyncFunctionDef)}"


def _is_public(name):
    return not name.startswith("_")


if __name__ == "__main__":
    print("\n".join(public_names(Path(sys.argv[1]))))
