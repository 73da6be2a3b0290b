import configparser
import gc
import os
import subprocess
import sys
import weakref

import pytest
from PySide6.QtWidgets import QLabel

from swarmscope.app.help import add_launcher
from swarmscope.app.jobs import Lane
from swarmscope.app.launch import launch
from swarmscope.app.warming import installation

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="displays and launchers differ elsewhere")


def run_python(code, **environment):
    return subprocess.run(
        [sys.executable, "-c", code],
        env=os.environ | environment,
        capture_output=True,
        text=True,
        timeout=120,
    )


@linux_only
def test_with_no_display_it_points_to_the_commands(monkeypatch, capsys):
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"):
        monkeypatch.delenv(name, raising=False)
    assert launch([]) == 2
    assert "swarmscope --help" in capsys.readouterr().err


@linux_only
def test_a_platform_that_cannot_start_does_not_abort():
    code = "from swarmscope.app.cli import main; raise SystemExit(main([]))"
    result = run_python(code, QT_QPA_PLATFORM="missing")
    assert result.returncode == 2 and "swarmscope --help" in result.stderr


def test_warming_up_ends_and_leaves_training_ready(user, table):
    user.window.preferences.set("compiled", installation())
    user.bench.begin([table])
    user.settle()
    assert user.train().figures and not user.messages


def test_the_window_shows_before_the_engine_is_imported_and_exits_cleanly():
    code = """
import sys
from PySide6.QtCore import QTimer
from swarmscope.app import launch, window

show = window.Window.show

def show_then_close(self):
    show(self)
    print(sorted({"numpy", "pydantic", "pyqtgraph"} & set(sys.modules)))
    self.first_painted.connect(lambda: QTimer.singleShot(200, self.close))

window.Window.show = show_then_close
raise SystemExit(launch.launch([]))
"""
    result = run_python(code)
    assert (result.returncode, result.stdout.strip()) == (0, "[]")
    assert "Traceback" not in result.stderr


def test_importing_the_pages_makes_no_qt_object_on_the_other_thread():
    code = """
import gc
from PySide6.QtCore import QObject
from PySide6.QtWidgets import QApplication
from swarmscope.app.loading import import_pages

app = QApplication([])
gc.disable()
list(import_pages())
print([each for each in gc.get_objects() if issubclass(type(each), QObject) and each.thread() != app.thread()])
"""
    assert run_python(code).stdout.strip() == "[]"


def test_a_closed_project_is_freed_without_a_full_sweep(user, table):
    user.drop(table)
    user.train()
    user.click_tab(user.bench.results_page.tabs, "Features")
    user.go("classify")
    user.drop(table)
    dataset = weakref.ref(user.session.dataset)
    gc.freeze()
    user.command("close_project")
    user.until(lambda: dataset() is None)


def test_a_run_that_waits_for_compiling_says_so(user, table):
    user.drop(table)
    warming = user.bench.runner.submit(Lane.TRAINING, lambda monitor: monitor.cancel.wait())
    user.use("svm")
    user.command("train", settle=False)
    labels = user.bench.train_page.findChildren(QLabel)
    user.until(lambda: any("compiles" in each.text() and each.isVisible() for each in labels))
    user.bench.runner.cancel(warming)
    user.settle()
    assert user.session.shown_run


@linux_only
def test_the_launcher_starts_this_installation(monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    entry = configparser.ConfigParser(interpolation=None)
    entry.read(add_launcher())
    assert (tmp_path / "applications" / "swarmscope.desktop").is_file()
    assert entry["Desktop Entry"]["Exec"].endswith('swarmscope" %F')
    assert os.access(entry["Desktop Entry"]["Icon"], os.R_OK)
