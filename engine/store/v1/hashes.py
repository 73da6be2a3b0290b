"""The hashes that files of format 1 hold, of models and of labels."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from ...base.stored import array_of, tree_hash
from ...data.dataset import Dataset
from ...data.groups import HeaderId, patient_group
from ...pipeline.model import Model
from ..alias import Alias
from ..records import stored_hash

_ALIGNMENT = 16
# The fields that 0.2.0 added to a model of 0.1.0 before hashing it: the field before each, its name and its value.
_ADDED = {"rule-model": ("trace", "refuses_halving", False), "sweep-model": ("costs", "screen", None)}


def with_alias(model: Model, tree: dict[str, Any], arrays: bytes) -> Model:
    """The upgraded model, which keeps the hash that 0.2.0 gave its tree."""
    alias = Alias(former=_model_hash(_completed(tree), arrays), current=stored_hash(model))
    return model.replace(summaries=(*model.summaries, alias))


def changed_memos(memos: Mapping[str, Any], runs: Iterable[tuple[Any, bytes]]) -> dict[str, Any]:
    """Those of a project's memos that name a run's model as 0.1.0 hashed it, with the hash of 0.2.0 instead."""
    renames = {
        _model_hash(tree["model"], arrays): _model_hash(completed, arrays)
        for tree, arrays in runs
        if (completed := _completed(tree["model"])) is not tree["model"]
    }
    return {
        key: memo | {"model": renames[memo["model"]]}
        for key, memo in memos.items()
        if isinstance(memo, dict) and memo.get("model") in renames
    }


def with_hashed_groups(dataset: Dataset) -> Dataset | None:
    """As a run's labelling hash saw it, when a patient's group was the hash of their id. None if the same."""
    origins = {
        sample.group: str(sample.origin)
        for sample in dataset.samples
        if isinstance(sample.origin, HeaderId) and sample.group == patient_group(sample)
    }
    samples = (replace(each, group=origins.get(each.group, each.group)) for each in dataset.samples)
    return replace(dataset, samples=tuple(samples)) if origins else None


def _completed(tree: dict[str, Any]) -> dict[str, Any]:
    if tree["$"] not in _ADDED or (added := _ADDED[tree["$"]])[1] in tree:
        return tree
    items, at = list(tree.items()), list(tree).index(added[0]) + 1
    return dict([*items[:at], added[1:], *items[at:]])


def _model_hash(tree: Any, arrays: bytes) -> str:
    """Of the model as if it were saved alone. In a run, its arrays lie among others."""
    own = bytearray()

    def walk(node: Any) -> Any:
        if isinstance(node, list):
            return [walk(part) for part in node]
        if not isinstance(node, dict):
            return node
        if node["$"] == "dict":
            return node | {"items": {key: walk(part) for key, part in node["items"].items()}}
        if node["$"] != "array":
            return {key: walk(part) for key, part in node.items()}
        own.extend(bytes(-len(own) % _ALIGNMENT))
        moved = node | {"offset": len(own)}
        own.extend(array_of(node, arrays).tobytes())
        if len(own) > len(arrays):
            raise ValueError("its arrays overlap")
        return moved

    return tree_hash(walk(tree), bytes(own))
