"""Choosing the scenes that a history has something for, and laying them out."""

from collections.abc import Sequence

from PySide6.QtCore import QRect
from PySide6.QtGui import QPainter

from .bits import Bits
from .history import SearchHistory
from .painter import Scene
from .particles import Particles
from .rules import Rules
from .scores import Scores, Standings
from .swarms import Swarms

# For each number of scenes, their left, top, right and bottom edges as shares of the stage.
_LAYOUTS = {
    1: ((0, 0, 1, 1),),
    2: ((0, 0, 0.62, 1), (0.62, 0, 1, 1)),
    3: ((0, 0, 0.52, 1), (0.52, 0, 1, 0.46), (0.52, 0.46, 1, 1)),
    4: ((0, 0, 0.5, 0.62), (0.5, 0, 1, 0.46), (0, 0.62, 0.5, 1), (0.5, 0.46, 1, 1)),
}


def scenes_of(history: SearchHistory) -> list[Scene]:
    kinds = [kind for kind in (Rules, Particles, Bits, Swarms, Scores, Standings) if kind.suits(history)]
    if history.racing:
        kinds = [Scores, Standings]
    elif history.levels:  # the gap between the score and the held-out accuracy is the story
        kinds.sort(key=lambda kind: kind is not Scores)
    return [kind(history) for kind in kinds]


def paint_scenes(
    qt: QPainter, scenes: Sequence[Scene], stage: QRect, unit: float, at: float, even: bool = False
) -> None:
    """With `even`, they stand side by side in equal parts."""
    count = len(scenes)
    layout = (
        [(own / count, 0, (own + 1) / count, 1) for own in range(count)] if even else _LAYOUTS.get(count, ())
    )
    gap = round(0.7 * unit)
    width, height = stage.width() + gap, stage.height() + gap
    for scene, (left, top, right, bottom) in zip(scenes, layout, strict=True):
        x, y = round(left * width), round(top * height)
        place = QRect(x, y, round(right * width) - x - gap, round(bottom * height) - y - gap)
        scene.paint(qt, place.translated(stage.topLeft()), unit, at)
