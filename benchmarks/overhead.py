"""The share of a search's time that goes to scoring candidates, for every method.

Run `python benchmarks/overhead.py`. The rest of a search is moving the agents, recalling repeats and recording
curves. In brackets is the whole `fit`, which also ranks the features, calibrates and makes the final model. Times
are CPU seconds on one thread, the best of three.
"""

import time
from collections import Counter
from collections.abc import Callable
from typing import Any

from study_data import HEALTHY_AGAINST_SEIZURE, print_header, print_row, rows

from swarmscope.engine import methods
from swarmscope.engine.base.settings import build_settings
from swarmscope.engine.estimators.wrapper.search import Search
from swarmscope.engine.estimators.wrapper.svm import WrappedSvm

DATA = {
    "Bonn, two classes": ("bonn", {"classes": HEALTHY_AGAINST_SEIZURE}),
    "Colon": ("colon", {}),
    "Leukemia": ("leukemia", {}),
    "Brain": ("brain", {}),
}
spent: Counter[str] = Counter()


def clocked(work: Callable[..., Any], account: str) -> Callable[..., Any]:
    def timed(*arguments: Any, **options: Any) -> Any:
        start = time.process_time()
        result = work(*arguments, **options)
        spent[account] += time.process_time() - start
        return result

    return timed


def share(learner: Any, X: Any, y: Any) -> str:
    rounds = []
    for _ in range(3):
        spent.clear()
        clocked(learner.fit, "all")(X, y)
        rounds.append((spent["all"], spent["search"], spent["scoring"]))
    fitting, searching, scoring = min(rounds)
    return f"{scoring / searching:.0%} of {searching:.2f} s ({fitting:.2f})"


def main() -> None:
    WrappedSvm.quality = clocked(WrappedSvm.quality, "scoring")
    Search.run = clocked(Search.run, "search")
    tables = [rows(name, **request) for name, request in DATA.values()]
    print_header("method", *DATA)
    for method in methods("table"):
        if "classifier" not in method.settings_type.model_fields:
            continue
        for preset, values in {"": {}, **method.presets}.items():
            own = {key: value for key, value in values.items() if key in method.settings_type.model_fields}
            learner = method.estimator("classes", build_settings(method.settings_type, own))
            print_row(f"{method.name} {preset}", *(share(learner, X, y) for X, y in tables))


if __name__ == "__main__":
    main()
