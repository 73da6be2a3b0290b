import os
from pathlib import Path

import pytest

from swarmscope.engine import InputError, Monitor

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")


@pytest.fixture(scope="session")
def real_data():
    """The folder of real recordings, which is not part of the project."""
    folder = Path(os.environ.get("SWARMSCOPE_TEST_DATA", Path(__file__).parents[2] / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("set SWARMSCOPE_TEST_DATA to run the tests on real data")
    return folder.resolve()


@pytest.fixture(autouse=True)
def private_home(tmp_path_factory, monkeypatch):
    """Keep tests out of the user's own projects, logs and preferences."""
    monkeypatch.setenv("SWARMSCOPE_HOME", str(tmp_path_factory.mktemp("home")))


@pytest.fixture
def show_view(qtbot):
    """Makes and shows a kind's view, whose work is done at once."""

    def work_now(work):
        try:
            result = work.compute(Monitor())
        except InputError as error:
            work.failed(str(error))
        else:
            work.done(result)

    def show(view_type):
        view = view_type()
        qtbot.addWidget(view)
        view.work_requested.connect(work_now)
        view.resize(900, 560)
        with qtbot.waitExposed(view):
            view.show()
        return view

    return show
