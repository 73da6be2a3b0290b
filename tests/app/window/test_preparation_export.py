import numpy as np
import pytest

from swarmscope.engine import simulate


def test_exported_features_are_the_spectra_as_prepared_on_screen(user, tmp_path):
    user.drop(simulate("raman", tmp_path / "pure"))
    view = user.bench.data_page.host.view
    user.click(view.prepare)
    for key, value in (("baseline", "snip"), ("normalise", "peak")):
        field = view.form.fields[key]
        field.setCurrentIndex(field.findText(value))
        user.settle()
    user.will_pick(tmp_path / "out.csv")
    user.command("export_features")
    shown = view.after.drawn[0].yData
    rows = np.genfromtxt(tmp_path / "out.csv", delimiter=",", skip_header=1, encoding="utf-8")
    assert shown.max() == pytest.approx(1)
    assert rows[0, -len(shown) :] == pytest.approx(shown, abs=1e-5)
