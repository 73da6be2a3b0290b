"""A project's runs side by side."""

from ...engine.data.table import Table
from ...engine.evaluation.run import Run
from .store import Entry


def runs_table(entries: list[Entry]) -> Table:
    rows = []
    for entry in entries:
        run: Run = entry.record
        figures, origin = run.figures, run.provenance
        settings = [f"{key}={value}" for key, value in origin.request.settings.items()]
        rows.append(
            [
                entry.title,
                str(figures.accuracy) if figures else "",
                f"{figures.balanced_accuracy.value:.1%}" if figures else "",
                f"{run.untuned.accuracy.value:.1%}" if run.untuned else "",
                run.feature_count,
                f"{origin.seconds:.1f} s",
                ", ".join(run.classes),
                ", ".join([f"seed {origin.request.seed}", *settings]),
                "not saved" if entry.unsaved else "changed since" if entry.outdated else "",
            ]
        )
    columns = [
        "Run",
        "Accuracy (95% interval)",
        "Balanced",
        "Untuned SVM",
        "Features",
        "Time",
        "Classes",
        "Settings",
    ]
    return Table([*columns, "Data"], rows)
