import ast
from graphlib import TopologicalSorter
from importlib.util import resolve_name
from pathlib import Path

import pytest

from swarmscope import engine
from swarmscope.engine.base.settings import describe_settings
from swarmscope.engine.evaluation.settings import RunSettings
from swarmscope.engine.kind import all_kinds

ROOT = Path(__file__).parents[1]
# Each may import those after it. The parts on one line may not import each other.
LAYERS = [
    "app",
    "widgets",
    "workflow",
    "reporting",
    "store",
    "eeg raman vna tables",
    "kind",
    "evaluation",
    "targets",
    "pipeline",
    "estimators",
    "search",
    "data",
    "io",
    "base",
    "resources",
]
RANK = {part: rank for rank, line in enumerate(LAYERS) for part in line.split()}
SOURCES = sorted(path for folder in ("app", "widgets", "engine") for path in (ROOT / folder).rglob("*.py"))


def part_of(module):
    names = [*module.split(".")[1:], "", ""]
    return names[1] if names[0] == "engine" else names[0]


def imports(path):
    package = ".".join(["swarmscope", *path.relative_to(ROOT).parent.parts])
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{module}.{alias.name}" for alias in node.names)


def test_imports_point_down():
    wrong = []
    for path in SOURCES:
        own = part_of(".".join(["swarmscope", *path.relative_to(ROOT).with_suffix("").parts]))
        for module in imports(path):
            other = part_of(module) if module.startswith("swarmscope.") else own
            # A name that is no part is one of the engine's own exports, which reach up to the workflow.
            if other != own and RANK.get(other, RANK["workflow"]) <= RANK[own]:
                wrong.append(f"{path.relative_to(ROOT)} imports {module}")
    assert wrong == []


def test_no_module_imports_itself_by_any_way():
    def name_of(path):
        return ".".join(["swarmscope", *path.relative_to(ROOT).with_suffix("").parts]).removesuffix(
            ".__init__"
        )

    known = {name_of(path): path for path in SOURCES}
    graph = {
        name: {each if each in known else each.rpartition(".")[0] for each in imports(path)}
        & known.keys() - {name}
        for name, path in known.items()
    }
    assert len(list(TopologicalSorter(graph).static_order())) == len(known)


def test_the_engine_has_no_qt_and_nothing_has_pickle_or_a_network():
    for path in SOURCES:
        banned = {"pickle", "joblib", "shelve", "socket", "requests", "urllib", "http"}
        banned |= {"PySide6", "pyqtgraph"} if path.is_relative_to(ROOT / "engine") else set()
        assert not banned & {
            module.split(".")[0] for module in imports(path) if not module.startswith("urllib.parse")
        }, path


@pytest.mark.parametrize("kind", all_kinds(), ids=lambda kind: kind.name)
def test_every_setting_has_help_and_a_key_of_its_own(kind):
    for method in engine.methods(kind.name):
        for target in method.estimators:
            groups = (kind.read_settings, kind.train_settings, method.settings_for(target), RunSettings)
            infos = [info for group in groups for info in describe_settings(group)]
            assert [info.key for info in infos if not info.help.endswith(".")] == []
            assert len({info.key for info in infos}) == len(infos), method.name


def test_every_export_exists():
    assert all(getattr(engine, name) for name in engine.__all__)
