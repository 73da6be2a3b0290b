import subprocess
import sys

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
