"""How opening, training and classifying gain from more threads, on the larger studies of scaling.py.

Run `python benchmarks/cores.py`, or with `--only TEXT` for the studies whose name holds TEXT. Times are wall
seconds without imports and compiling. It stops if the number of threads changes a result.
"""

import argparse
import tempfile
import time
from pathlib import Path

from scaling import STUDIES, Session
from study_data import print_header, print_row

from swarmscope import engine
from swarmscope.engine.base.stored import fingerprint
from swarmscope.engine.base.threads import thread_count


def whole_job(session: Session, jobs: int) -> tuple[list[float], str]:
    """The seconds of each step, and a hash of the verdicts."""
    source, times = session.source, [time.perf_counter()]
    data = engine.load(source, jobs=jobs)
    times.append(time.perf_counter())
    run = engine.train(data, method=session.study.method, jobs=jobs)
    times.append(time.perf_counter())
    verdicts = engine.classify(run.model, session.files_to_classify, jobs=jobs).verdicts
    times.append(time.perf_counter())
    return [times[step + 1] - times[step] for step in range(3)], fingerprint(verdicts)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", metavar="TEXT")
    only = parser.parse_args().only.casefold()
    counts = sorted({min(count, thread_count(None)) for count in (1, 2, 4, 16)})
    print_header("data", "step", *(f"{count} threads" for count in counts))
    for study in (study for study in STUDIES if only in study.name.casefold()):
        with tempfile.TemporaryDirectory() as folder:
            session = Session(study, 10 * study.usual, Path(folder))
            whole_job(session, counts[-1])
            seconds, results = zip(*(whole_job(session, count) for count in counts), strict=True)
        if len(set(results)) > 1:
            raise SystemExit(f"The verdicts on {study.name} depend on the number of threads.")
        for step, own in zip(("open", "train", "classify"), zip(*seconds, strict=True), strict=True):
            print_row(study.name, step, *(f"{each:.2f}" for each in own))


if __name__ == "__main__":
    main()
