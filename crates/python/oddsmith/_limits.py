"""Limits on time, memory and threads."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple

from oddsmith._arguments import whole
from oddsmith._errors import UsageError

MOST_THREADS = 1024


class Limits(NamedTuple):
    timeout: float | None = None
    max_memory: int | None = None
    threads: int | None = None


_NO_LIMITS = Limits()
current: ContextVar[Limits] = ContextVar("oddsmith.limits", default=_NO_LIMITS)


@contextmanager
def limits(
    *, timeout: float | None = None, max_memory: int | None = None, threads: int | None = None
) -> Iterator[None]:
    """Limits each call made inside a `with` block. One that passes a limit raises `LimitError`.

    `timeout` is in seconds. `max_memory` is in bytes, for the tables of states, and is 4 GB unless
    set. `threads` is one for each core unless set, and one in a slice on an executor.
    """
    outer = current.get()
    if timeout is not None and not timeout > 0:
        raise UsageError(f"`timeout` must be above 0 seconds, not {timeout}")
    inner = Limits(
        outer.timeout if timeout is None else timeout,
        outer.max_memory if max_memory is None else whole("max_memory", max_memory, 1),
        outer.threads if threads is None else whole("threads", threads, 1, MOST_THREADS),
    )
    token = current.set(inner)
    try:
        yield
    finally:
        current.reset(token)
