"""Giving the whole application the light or the dark theme."""

from dataclasses import asdict
from string import Template

from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QApplication

from .icons import ICONS, retint
from .theme import DARK, LIGHT, Colours, blend


def apply_theme(app: QApplication, dark: bool) -> None:
    theme = DARK if dark else LIGHT
    shades = _shades(theme)
    size = app.font().pointSizeF()
    sizes = {"title_size": f"{size * 1.35:.1f}pt", "display_size": f"{size * 2:.1f}pt"}
    sheet = Template((ICONS.parent / "theme.qss").read_text(encoding="utf-8"))
    if not app.styleSheet():
        app.setStyle("Fusion")
    app.setPalette(_palette(theme, shades))
    app.setStyleSheet(sheet.substitute(asdict(theme) | shades | sizes, icons=ICONS.as_posix()))
    for window in app.topLevelWidgets():
        retint(window)


def _shades(theme: Colours) -> dict[str, str]:
    shades = {
        "hover": blend(theme.surface, theme.accent, 0.08),
        "chosen": blend(theme.surface, theme.accent, 0.2),
        "border": blend(theme.line, theme.muted, 0.25),
        "faint": blend(theme.surface, theme.muted, 0.55),
        "accent_strong": blend(theme.accent, theme.ink, 0.25),
    }
    for tone in ("accent", "good", "caution", "bad"):
        shades[f"{tone}_wash"] = blend(theme.surface, getattr(theme, tone), 0.1)
        shades[f"{tone}_edge"] = blend(theme.surface, getattr(theme, tone), 0.45)
    return shades


def _palette(theme: Colours, shades: dict[str, str]) -> QPalette:
    role = QPalette.ColorRole
    palette = QPalette(QColor(theme.surface), QColor(theme.window))
    inked = (role.WindowText, role.Text, role.ButtonText)
    for colour, roles in (
        (theme.ink, (*inked, role.ToolTipText)),
        (theme.surface, (role.Base, role.ToolTipBase, role.HighlightedText)),
        (theme.window, (role.AlternateBase,)),
        (theme.muted, (role.PlaceholderText,)),
        (theme.accent, (role.Highlight, role.Accent, role.Link)),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in inked:
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(shades["faint"]))
    return palette
