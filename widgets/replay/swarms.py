"""The life of each swarm, from its birth to its removal."""

from collections import Counter
from dataclasses import dataclass, field
from itertools import count

from PySide6.QtCore import QRectF

from ..theme import series_colour
from .history import SearchHistory, Track
from .painter import Axes, Painter, Scene, eased


@dataclass
class Life:
    swarm: int
    lane: int
    born: int
    sizes: list[int] = field(default_factory=list)  # its particles at each step
    added: bool = False  # by the controller, and not at the start of a stage
    removed: bool = False

    @property
    def last(self) -> int:
        return self.born + len(self.sizes) - 1


def lives_of(track: Track) -> list[Life]:
    lives: list[Life] = []
    alive: dict[int, Life] = {}
    for at, step in enumerate(track.steps):
        sizes = Counter([] if step.swarm_of is None else step.swarm_of.tolist())
        alive = {} if at in track.stages else alive
        for swarm in alive.keys() - sizes.keys():
            alive.pop(swarm).removed = True
        for swarm, size in sizes.items():
            if swarm not in alive:
                taken = {life.lane for life in alive.values()}
                lane = next(lane for lane in count() if lane not in taken)
                alive[swarm] = Life(swarm, lane, at, added=at not in track.stages)
                lives.append(alive[swarm])
            alive[swarm].sizes.append(size)
    return lives


class Swarms(Scene):
    """Time runs to the right, and a thicker line has more particles."""

    title = "Swarms"

    @staticmethod
    def suits(history: SearchHistory) -> bool:
        return len(history.tracks) == 1 and history.first_step.swarm_of is not None

    def __init__(self, history: SearchHistory) -> None:
        super().__init__()
        self._end, self._lives = max(history.end, 1), lives_of(history.tracks[0])
        self._lanes = 1 + max(life.lane for life in self._lives)
        self._largest = max(max(life.sizes) for life in self._lives)

    def note(self, at: float) -> str:
        now, lives = int(at), self._lives
        alive = sum(life.born <= now <= life.last for life in lives)
        born = sum(life.added and life.born <= now for life in lives)
        return (
            f"{alive} now · {born} born · {sum(life.removed and life.last < now for life in lives)} removed"
        )

    def draw_still(self, painter: Painter, area: QRectF, at: float) -> None:
        self._axes = Axes(painter.inset(area, 1, 0, 1, 0), (0, self._end), (self._lanes - 0.5, -0.5))
        self._girth = min(0.5 * area.height() / self._lanes / painter.unit, 1.1)
        for life in self._lives:
            if life.last < int(at):
                self._draw_life(painter, life, life.last + 1)

    def draw_moving(self, painter: Painter, area: QRectF, at: float) -> None:
        for life in self._lives:
            if life.born - 1 < at and life.last >= int(at):
                self._draw_life(painter, life, at)

    def _draw_life(self, painter: Painter, life: Life, at: float) -> None:
        now = min(max(at, life.born), life.last)
        girth = self._girth * (life.sizes[int(now) - life.born] / self._largest) ** 0.5
        x, y, fading = self._axes.x(now), self._axes.y(life.lane), eased(at - life.last)
        if now > life.born:
            trail = series_colour(life.swarm, round(150 - 60 * fading))
            painter.line((self._axes.x(life.born), x), (y, y), trail, 0.6 * girth)
        if life.added and at < life.born + 1:
            age = (at - life.born + 1) / 2
            painter.ring(
                self._axes.x(life.born),
                y,
                1.5 * girth * age,
                series_colour(life.swarm, round(255 * (1 - age))),
            )
        swell = eased(at - life.born + 1) * (1 - fading * life.removed)
        painter.dot(x, y, 0.65 * girth * swell, series_colour(life.swarm))
        if life.removed and fading:
            painter.cross(x, y, 0.45 * self._girth * fading, series_colour(life.swarm))
