"""Imports point one way, so that each layer can be understood without those that use it."""

import ast
from pathlib import Path

import sallyanne

PACKAGE = Path(sallyanne.__file__).parent
LAYERS = [
    "errors",
    "limits",
    "files",
    "minds",
    "english",
    "reader",
    "conversation",
    "answers",
    "stories",
    "datasets",
    "models",
    "experiments",
    "web",
    "viewer",
    "integrations",
    "cli",
]


def test_no_layer_imports_a_later_one():
    for path in PACKAGE.rglob("*.py"):
        layer = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
        if layer.startswith("__"):
            continue
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("sallyanne."):
                assert LAYERS.index(node.module.split(".")[1]) <= LAYERS.index(layer), path
