"""Writing simulated data sets, always marked as such."""

from pathlib import Path

from ..base.errors import InputError
from ..base.monitor import Monitor
from ..base.settings import Value, build_settings, refuse_unknown
from ..data.simulated import NEW_FOLDER, SIMULATED_FILE
from ..kind import Simulator, all_kinds


def simulators() -> dict[str, Simulator]:
    return {simulator.name: simulator for kind in all_kinds() for simulator in kind.simulators}


def simulate(
    name: str, folder: str | Path, *, seed: int = 0, monitor: Monitor | None = None, **settings: Value
) -> Path:
    """Fill a new or empty folder. Its subfolder `new` holds files to classify. Keywords are settings."""
    if name not in simulators():
        raise InputError(f"There is no simulator {name!r}: it should be one of {', '.join(simulators())}.")
    if seed < 0:
        raise InputError(f"seed cannot be {seed}: it should be a whole number from 0.")
    simulator, folder = simulators()[name], Path(folder)
    refuse_unknown(settings, [simulator.settings_type])
    checked = build_settings(simulator.settings_type, settings)
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(
            f"{folder} is not an empty folder. Choose a new one, so that nothing is overwritten."
        )
    folder.mkdir(parents=True, exist_ok=True)
    (folder / SIMULATED_FILE).write_text(
        f"Everything in this folder is simulated; none of it was measured.\n{simulator.summary}\n"
        f"Simulator {name}, seed {seed}, settings {checked.model_dump_json()}\n"
        f"The subfolder '{NEW_FOLDER}' holds files to classify, and is passed over in training.\n",
        encoding="utf-8",
    )
    simulator.write(folder, checked, seed, monitor or Monitor())
    return folder
