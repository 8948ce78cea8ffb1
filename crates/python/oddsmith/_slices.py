"""Work cut into slices for an executor.

A slice names its plays or games by number, so its result does not depend on where, when or how
often it runs. Scheduling is the executor's; a slice that it drops is handed to it again.
"""

import os
import time
from collections.abc import Callable, Iterable
from concurrent.futures import BrokenExecutor, CancelledError, Executor, Future, wait
from itertools import pairwise
from typing import TypeVar

from oddsmith import _engine, _limits
from oddsmith._errors import Error, LimitError, UsageError
from oddsmith._limits import Limits

SLICES = 128
MOST_SLICES = 1_000_000
RETRIES = 3
# A wait without an end cannot be interrupted on Windows.
POLL_SECONDS = 0.1
BROKEN = (
    "a worker of the executor died, and the executor takes no more work: start a new one. "
    "Workers most often die for lack of memory, or because the script that starts them lacks "
    '`if __name__ == "__main__":`'
)

Slice = TypeVar("Slice")
Result = TypeVar("Result")


def cut(total: int, parts: int) -> list[tuple[int, int]]:
    """At most so many even stretches of `range(total)`, each as its start and its length."""
    parts = min(parts, total)
    ends = (total * part // parts for part in range(parts + 1))
    return [(start, end - start) for start, end in pairwise(ends)]


def spread(
    executor: Executor, work: Callable[[Slice, Limits], Result], slices: Iterable[Slice]
) -> list[Result]:
    """Each slice's result, in order. An error or an interrupt cancels those that have not begun."""
    limits, start = _limits.current.get(), time.monotonic()
    each = limits._replace(threads=limits.threads or 1)
    futures: list[Future[Result]] = []

    def submit(one: Slice) -> Future[Result]:
        # Dask takes a call with equal arguments for the same task, and would repeat its failure.
        attempt = os.urandom(16)
        futures.append(executor.submit(run_slice, work, one, each, _engine.VERSION, attempt))
        return futures[-1]

    def awaited(future: Future[Result]) -> Result:
        while not future.done():
            if limits.timeout is not None and time.monotonic() - start >= limits.timeout:
                raise LimitError(f"there was no answer within {limits.timeout:g} s")
            wait([future], POLL_SECONDS)
        return future.result()

    def result(one: Slice, future: Future[Result]) -> Result:
        for _ in range(RETRIES):
            try:
                return awaited(future)
            except (Error, CancelledError, BrokenExecutor):
                raise
            except Exception:
                # The executor failed, not the slice. Dask's does so when a worker is lost just
                # as a result is being fetched from it.
                future = submit(one)
        return awaited(future)

    try:
        submitted = [(one, submit(one)) for one in slices]
        return [result(one, future) for one, future in submitted]
    except BrokenExecutor as error:
        raise LimitError(BROKEN) from error
    finally:
        for future in futures:
            future.cancel()


def run_slice(
    work: Callable[[Slice, Limits], Result],
    one: Slice,
    limits: Limits,
    version: str,
    _attempt: bytes,
) -> Result:
    # Another release may play a seed differently.
    if version != _engine.VERSION:
        raise UsageError(f"a worker has oddsmith {_engine.VERSION}, and the caller has {version}")
    return work(one, limits)
