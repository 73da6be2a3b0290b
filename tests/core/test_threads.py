import subprocess
import sys
import threading
from pathlib import Path

import pytest

from swarmscope.engine import CancelledError, Monitor
from swarmscope.engine.data.dataset import Sample
from swarmscope.engine.data.rows import extract_rows
from swarmscope.engine.tables.extractor import TableExtractor

# In a process of its own, since what threadpoolctl does depends on which threads have used it before.
TWO_THREADS = """
from concurrent.futures import ThreadPoolExecutor
from threadpoolctl import threadpool_info
from swarmscope.engine.base.threads import single_blas_thread

def most_threads():
    with single_blas_thread():
        return max((each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"), default=1)

print(most_threads(), ThreadPoolExecutor(1).submit(most_threads).result())
"""


def test_blas_is_held_to_one_thread_whichever_thread_asks():
    assert subprocess.check_output([sys.executable, "-c", TWO_THREADS], text=True).split() == ["1", "1"]


def test_cancel_does_not_wait_for_one_slow_sample():
    monitor, release, ended = Monitor(), threading.Event(), threading.Event()

    class Slow(TableExtractor, tag="slow-in-a-test"):
        def extract(self, sample):
            monitor.cancel.set()
            release.wait(10)
            ended.set()
            return [0.0]

    with pytest.raises(CancelledError):
        extract_rows(Slow(names=("a",)), [Sample(Path("a"), None)], 1, monitor)
    assert not ended.is_set()
    release.set()
