"""Imports point one way, so that each module can be understood without those that use it."""

import ast
from graphlib import TopologicalSorter
from pathlib import Path

import sallyanne

PACKAGE = Path(sallyanne.__file__).parent
LAYERS = [
    *("errors", "limits", "files"),
    *("minds", "english", "reader", "conversation", "readings", "answers", "stories"),
    *("datasets", "models", "experiments", "web", "integrations", "cli"),
]
MODULES = {
    ".".join(path.relative_to(PACKAGE).with_suffix("").parts).removesuffix(".__init__"): path
    for path in PACKAGE.rglob("*.py")
    if not path.relative_to(PACKAGE).parts[0].startswith("__")
}


def imported(path):
    """Also inside functions, and under TYPE_CHECKING."""
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, path
            for alias in node.names:
                whole = f"{node.module}.{alias.name}"
                yield whole if whole.removeprefix("sallyanne.") in MODULES else node.module


IMPORTS = {
    name: {each.partition(".")[2] for each in imported(path) if each.startswith("sallyanne.")}
    for name, path in MODULES.items()
}


def test_no_layer_imports_a_later_one():
    layer = {name: LAYERS.index(name.split(".")[0]) for name in MODULES}
    assert [(a, b) for a, needs in IMPORTS.items() for b in needs if layer[b] > layer[a]] == []


def test_no_modules_import_each_other_in_a_circle():
    assert {*TopologicalSorter(IMPORTS).static_order()} == {*MODULES}
