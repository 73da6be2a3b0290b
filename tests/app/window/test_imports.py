import ast
from graphlib import TopologicalSorter
from importlib.util import resolve_name
from pathlib import Path

ROOT = Path(__file__).parents[3]


def imports_in_app():
    """By module, those of `app` that it imports anywhere, for types only included."""
    paths = {
        ".".join(["swarmscope", *path.relative_to(ROOT).with_suffix("").parts]): path
        for path in (ROOT / "app").rglob("*.py")
    }
    graph = {}
    for name, path in paths.items():
        named = set()
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom):
                module = resolve_name("." * node.level + (node.module or ""), name.rpartition(".")[0])
                named |= {module, *(f"{module}.{alias.name}" for alias in node.names)}
        graph[name] = named & paths.keys()
    return graph


def test_the_app_has_no_import_cycle():
    TopologicalSorter(imports_in_app()).prepare()


def test_pages_do_not_know_the_window():
    window = {f"swarmscope.app.{name}" for name in ("window", "frame", "workbench")}
    assert not [name for name, named in imports_in_app().items() if ".pages." in name and named & window]
