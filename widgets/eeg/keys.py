"""The keys of the viewer, as clinical readers have them."""

from collections.abc import Callable

from .browser import Browser
from .controls import choose
from .marks import Selection


def key_table(browser: Browser) -> dict[str, Callable[[], None]]:
    controls = browser.controls
    montage, sensitivity, notch = controls.montage, controls.sensitivity, controls.notch
    return {
        "PgDown": lambda: browser.turn(1),
        "PgUp": lambda: browser.turn(-1),
        "Space": lambda: browser.turn(1),
        "Right": lambda: browser.go_to(browser.start + 1),
        "Left": lambda: browser.go_to(browser.start - 1),
        "Home": lambda: browser.go_to(0),
        "End": lambda: browser.go_to(browser.recording.duration),
        "Up": lambda: choose(sensitivity, sensitivity.currentIndex() - 1),
        "Down": lambda: choose(sensitivity, sensitivity.currentIndex() + 1),
        "F": browser.fit,
        "+": lambda: controls.step_page(-1, browser.length),
        "=": lambda: controls.step_page(-1, browser.length),
        "-": lambda: controls.step_page(1, browser.length),
        "M": lambda: choose(montage, (montage.currentIndex() + 1) % montage.count()),
        "N": lambda: choose(notch, (notch.currentIndex() + 1) % notch.count()),
        "Shift+Right": lambda: _extend_selection(browser, 1),
        "Shift+Left": lambda: _extend_selection(browser, -1),
        "Shift+Down": lambda: _step_trace(browser, 1),
        "Shift+Up": lambda: _step_trace(browser, -1),
        "Esc": lambda: browser.select(None),
    }


def _extend_selection(browser: Browser, by: int) -> None:
    start, length = browser.start, browser.length
    chosen = browser.selection or Selection(start, start)
    stop = min(max(chosen.stop + by * length / 20, chosen.start), browser.recording.duration)
    browser.select(Selection(chosen.start, stop) if stop > chosen.start else None)
    if not start <= stop <= start + length:
        browser.go_to(stop - length / 2)


def _step_trace(browser: Browser, by: int) -> None:
    traces = browser.traces
    browser.choose_trace(traces[(traces.index(browser.current_trace) + by) % len(traces)].name)
