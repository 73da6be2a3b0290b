import subprocess
import sys
import threading
from pathlib import Path

import pytest

from swarmscope.engine import CancelledError, Monitor
from swarmscope.engine.base import threads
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

    class Slow(TableExtractor):
        def extract(self, sample):
            monitor.cancel.set()
            release.wait(10)
            ended.set()
            return [0.0]

    with pytest.raises(CancelledError):
        extract_rows(Slow(names=("a",)), [Sample(Path("a"), None)], 1, monitor)
    assert not ended.is_set()
    release.set()


def test_many_quick_items_stay_on_one_thread(monkeypatch):
    monkeypatch.setattr(threads, "_QUICK_SECONDS", 60)
    assert set(threads.map_threads(lambda _: threading.get_ident(), range(500), 4)) == {threading.get_ident()}


def test_many_slow_items_are_shared_out_and_kept_in_order(monkeypatch):
    monkeypatch.setattr(threads, "_QUICK_SECONDS", -1)
    meeting = threading.Barrier(2, timeout=10)

    def work(item):
        if item in (2, 3):
            meeting.wait()
        return -item

    assert threads.map_threads(work, range(100), 2) == [-item for item in range(100)]
