"""`synapse-net` against scikit-learn's MLPClassifier on Bonn wavelet features, on one core.

    python benchmarks/synapse.py

"Rescaled" multiplies each column by a random factor from 0.001 to 1000. Figures are means over three seeds of
five outer folds. Seconds are CPU time for one fit; the synapse net's include three more nets for calibration.
"""

import time
import warnings
from collections.abc import Callable

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler
from study_data import HEALTHY_AGAINST_SEIZURE, print_header, print_row, rows
from threadpoolctl import threadpool_limits

from swarmscope.engine.data.folds import grouped_splits
from swarmscope.engine.estimators.synapse import SynapseNetClassifier

SEEDS, FOLDS = 3, 5
MLP_EPOCHS = 1000  # its default of 200 stops it short


def synapse_net(seed: int) -> Pipeline:
    return make_pipeline(SynapseNetClassifier(random_state=seed))


def plain_mlp(seed: int) -> Pipeline:
    return make_pipeline(MLPClassifier(max_iter=MLP_EPOCHS, random_state=seed))


def standardised_mlp(seed: int) -> Pipeline:
    return make_pipeline(StandardScaler(), plain_mlp(seed)[-1])


def measure(make: Callable[[int], Pipeline], X: np.ndarray, y: np.ndarray, rescaled: bool) -> np.ndarray:
    """Held-out accuracy, epochs and seconds."""
    results = []
    for seed in range(SEEDS):
        rng = np.random.default_rng(seed)
        splits = grouped_splits(y, None, FOLDS, rng)
        inputs = X * 10 ** rng.uniform(-3, 3, X.shape[1]) if rescaled else X
        for train, test in splits:
            start = time.process_time()
            model = make(seed).fit(inputs[train], y[train])
            seconds, net = time.process_time() - start, model[-1]
            epochs = net.n_iter_ if isinstance(net, MLPClassifier) else net.learned_.parameters["epochs"]
            results.append((model.score(inputs[test], y[test]), epochs, seconds))
    return np.mean(results, axis=0)


def main() -> None:
    warnings.simplefilter("ignore", ConvergenceWarning)
    print_header("classes", "model", "columns", "held out", "epochs", "seconds")
    for title, classes in (("Z against S", HEALTHY_AGAINST_SEIZURE), ("all five", None)):
        X, y = rows("bonn", classes=classes)
        for name, make, rescaled in (
            ("synapse-net", synapse_net, False),
            ("synapse-net", synapse_net, True),
            ("MLP, standardised", standardised_mlp, True),
            ("MLP, not standardised", plain_mlp, True),
        ):
            accuracy, epochs, seconds = measure(make, X, y, rescaled)
            columns = "rescaled" if rescaled else "as they are"
            print_row(title, name, columns, f"{accuracy:.3f}", f"{epochs:.0f}", f"{seconds:.2f}")


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
