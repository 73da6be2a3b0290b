"""Running independent pieces of work on several threads, with results that do not depend on how many."""

import os
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from operator import length_hint
from typing import Any, TypeVar

from .errors import InputError
from .monitor import Monitor

T = TypeVar("T")
R = TypeVar("R")

_QUICK_SECONDS = 0.005
_FEW_FOR_EACH_THREAD = 16  # so few items are shared out at once, since timing two of them could cost much

_blas_lock = threading.Lock()
_blas_users = 0
_blas_limits: Any = None
_blas_controller: Any = None


def thread_count(jobs: int | None) -> int:
    """`jobs`, or every core that this process may use when it is None or -1."""
    if jobs is None or jobs == -1:
        return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    if jobs < 1:
        raise InputError(f"jobs cannot be {jobs}: it should be at least 1.")
    return jobs


@contextmanager
def single_blas_thread() -> Iterator[None]:
    """Keep matrix products on the calling thread: BLAS's own threads would fight ours and reorder sums.

    The limit is process-wide, so it is lifted only when the last of the overlapping users leaves.
    """
    global _blas_users, _blas_limits, _blas_controller
    with _blas_lock:
        if _blas_controller is None:
            import scipy.linalg  # noqa: F401  SciPy ships its own BLAS, which is only found once loaded
            from threadpoolctl import ThreadpoolController

            _blas_controller = ThreadpoolController()
        if _blas_users == 0:
            _blas_limits = _on_passing_thread(lambda: _blas_controller.limit(limits=1, user_api="blas"))
        _blas_users += 1
    try:
        yield
    finally:
        with _blas_lock:
            _blas_users -= 1
            if _blas_users == 0:
                _on_passing_thread(_blas_limits.restore_original_limits)


def _on_passing_thread[R](call: Callable[[], R]) -> R:
    """threadpoolctl obeys only the first thread to set OpenBLAS's limit, for as long as that thread lives."""
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(call).result()


def map_threads[T, R](
    work: Callable[[T], R], items: Sequence[T], jobs: int, monitor: Monitor | None = None, text: str = ""
) -> list[R]:
    """`work` on each item, in order. The first error stops what has not started and is raised.

    Many quick items are worked off by one thread: several would spend more time passing Python's lock around.
    """
    monitor = monitor or Monitor()
    results: list[Any] = [None] * len(items)
    waiting = iter(range(len(items)))
    failed = threading.Event()
    report_every = max(1, len(items) // 200)

    def do(index: int) -> None:
        monitor.check()
        if text and index % report_every == 0:
            monitor.progress(index / len(items), text)
        results[index] = work(items[index])

    def drain() -> None:
        try:
            for index in waiting:
                if failed.is_set():
                    return
                do(index)
        except BaseException:
            failed.set()
            raise

    if jobs > 1 and len(items) > _FEW_FOR_EACH_THREAD * jobs:
        _while_quick(do, waiting)
    if (others := min(jobs, length_hint(waiting)) - 1) < 1:
        drain()
    else:
        with ThreadPoolExecutor(others, "swarmscope") as pool:
            futures = [pool.submit(drain) for _ in range(others)]
            drain()
            for future in futures:
                future.result()
    if text:
        monitor.progress(1.0, text)
    return results


def _while_quick(do: Callable[[int], None], waiting: Iterator[int]) -> None:
    """Until they are slow on average. The slowest is not counted: it may only have had to import something."""
    total = slowest = 0.0
    for done, index in enumerate(waiting):
        start = time.perf_counter()
        do(index)
        seconds = time.perf_counter() - start
        total, slowest = total + seconds, max(slowest, seconds)
        if done and total - slowest > done * _QUICK_SECONDS:
            return


def cancellable[T](work: Callable[[], T], monitor: Monitor) -> T:
    """Run what cannot be interrupted, such as libsvm, on a thread that cancelling leaves to run out."""
    outcome: Future[T] = Future()

    def run() -> None:
        try:
            outcome.set_result(work())
        except Exception as error:
            outcome.set_exception(error)

    monitor.check()
    threading.Thread(target=run, name="swarmscope-alone", daemon=True).start()
    while not wait([outcome], timeout=0.05).done:
        monitor.check()
    return outcome.result()
