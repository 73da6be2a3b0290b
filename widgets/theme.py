"""The colours of the whole program, in light and dark. Data colours are safe for colour-blind people."""

from dataclasses import dataclass

from PySide6.QtGui import QColor, QGuiApplication, QPalette

DENSE_SCREEN = 1.75  # device pixels to one of the layout, from which a line of one pixel looks faint

# Okabe and Ito's palette without its yellow and black, which vanish on one background or the other,
# then three of Paul Tol's.
_SERIES = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#999933", "#882255", "#7F7F7F")
_SERIES_ON_DARK = (
    "#56B4E9",
    "#E69F00",
    "#2FC79B",
    "#E291BD",
    "#7F8CFF",
    "#F0703A",
    "#DDCC77",
    "#CC6677",
    "#AAAAAA",
)


@dataclass(frozen=True)
class Colours:
    dark: bool
    window: str
    surface: str  # cards, tables and plots
    ink: str
    muted: str
    line: str  # borders and grids
    accent: str
    good: str
    caution: str
    bad: str


LIGHT = Colours(
    False, "#F3F5F8", "#FFFFFF", "#1B2430", "#5A6675", "#D5DBE3", "#0067A5", "#00795A", "#9A6200", "#B8400A"
)
DARK = Colours(
    True, "#14181E", "#1D232B", "#E6EAF0", "#9AA6B5", "#38424F", "#56B4E9", "#2FC79B", "#E6B04A", "#F58A5B"
)


def colours() -> Colours:
    """Those that suit the application's palette now."""
    return DARK if QGuiApplication.palette().color(QPalette.ColorRole.Window).lightness() < 128 else LIGHT


def series_colour(index: int, alpha: int = 255) -> QColor:
    """The colour of the class, method or curve with this number."""
    series = _SERIES_ON_DARK if colours().dark else _SERIES
    return translucent(series[index % len(series)], alpha)


def sign_colour(weight: float) -> str:
    """For or against. Colour-blind people may confuse the two, so a sign or a side must say it too."""
    return colours().good if weight > 0 else colours().bad


def translucent(colour: str | QColor, alpha: int) -> QColor:
    result = QColor(colour)
    result.setAlpha(alpha)
    return result


def blend(base: str | QColor, other: str | QColor, share: float) -> str:
    """`base` with a share of `other` mixed in."""
    first, second = QColor(base), QColor(other)
    channels = zip(
        (first.red(), first.green(), first.blue()), (second.red(), second.green(), second.blue()), strict=True
    )
    return QColor(*(round(own + share * (added - own)) for own, added in channels)).name()
