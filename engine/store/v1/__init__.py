"""Format 1, which 0.1.0 and 0.2.0 wrote. Nothing else in the program knows it.

Its trees have the syntax of format 2, and are turned into records by the tags and field names of format 2.
"""

from typing import Any

from ...base.stored import from_tree
from ...evaluation.run import Run
from ...pipeline.model import Model
from ..records import build
from . import models, rules, runs
from .hashes import with_alias

_UNCHANGED = """
    alpha-settings batch contender curve eeg-candidate eeg-event-score eeg-gain-range eeg-scan-rules
    eeg-scan-verdict eeg-stretch estimate event features finding forest kohonen-maps learning-curve left-out linear
    mixture-component mixture-verdict naive-bayes neighbours permutation-test profile provenance raman-preparation
    raman-references read-options request rule rule-mixtures rule-term scan-verdict spectrum-rows spectrum-settings
    step svm synapse-layer synapse-net table-extractor tree verdict vna-extractor vna-pair-levels
"""
RENAMED = {tag: tag for tag in _UNCHANGED.split()} | {
    "committee": "ensemble",
    "committee-member": "ensemble-member",
    "raman-likeness": "raman-band-check",
    "rank-view": "row-ranks",
    "recipe": "transform",
    "rule-counts": "counts",
    "tempered-view": "robust-scaling",
}
CHANGED = models.UPGRADES | runs.UPGRADES | rules.UPGRADES


def upgrade(tree: Any, arrays: bytes) -> Any:
    """The record that a tree of format 1 stands for today."""
    record = from_tree(tree, arrays, _build)
    if isinstance(record, Run):
        return record.replace(model=with_alias(record.model, tree["model"], arrays))
    return with_alias(record, tree, arrays) if isinstance(record, Model) else record


def _build(tag: str, fields: dict[str, Any]) -> Any:
    return CHANGED[tag](**fields) if tag in CHANGED else build(RENAMED[tag], **fields)
