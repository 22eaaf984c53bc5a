"""Share independent jobs among the threads that BLAS would otherwise use.

BLAS divides a tall, narrow product badly, and NumPy's other operations use one
core. Giving each thread whole jobs, with a single-threaded BLAS, keeps all busy.
"""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from functools import cache, lru_cache, reduce
from threading import Lock
from typing import TypeVar

import numpy as np
from threadpoolctl import ThreadpoolController

from linreg_book.model import Array

Job = TypeVar("Job")
Result = TypeVar("Result")

# The limit is global: two callers at once could restore each other's setting.
_limiting = Lock()
_borrowed = ContextVar("borrowed threads", default=0)


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


def thread_count() -> int:
    """As many threads as BLAS may use, so that a user's limit holds here too."""
    counts = (library.num_threads for library in _blas().lib_controllers)
    return _borrowed.get() or min(counts, default=1)


@lru_cache(maxsize=1)
def _helpers(count: int, process: int) -> ThreadPoolExecutor:
    """Threads that sleep between calls. A forked `process` lacks its parent's."""
    return ThreadPoolExecutor(count, "linreg_book")


@contextmanager
def quiet_blas() -> Iterator[None]:
    """Keep BLAS on one thread, and lend its others to `in_threads`.

    After even a small factorisation, BLAS's threads spin for a tenth of a second,
    and would take cores from the next pass over the data.
    """
    if not _limiting.acquire(blocking=False):
        yield
        return
    token = _borrowed.set(thread_count())
    try:
        with _blas().limit(limits=1):
            yield
    finally:
        _borrowed.reset(token)
        _limiting.release()


def in_threads(work: Callable[[Job], Result], jobs: Sequence[Job]) -> list[Result]:
    """`[work(job) for job in jobs]`, side by side."""
    # Read once: a fit in another thread can change the count at any moment.
    if len(jobs) < 2 or (count := thread_count()) < 2:
        return [work(job) for job in jobs]
    with quiet_blas():
        helpers = _helpers(count - 1, os.getpid())
        context = copy_context()  # carries np.errstate into the threads
        context.run(_borrowed.set, 1)  # which start no threads of their own

        def run(job: Job) -> Result:
            return context.copy().run(work, job)

        futures: list[Future[Result]] = []
        try:
            futures.extend(helpers.submit(run, job) for job in jobs[:-1])
            # Rather than wait, the caller takes the jobs left, from the last one back.
            own = [run(jobs[-1])]
            while futures and futures[-1].cancel():
                futures.pop()
                own.append(run(jobs[len(futures)]))
            return [future.result() for future in futures] + own[::-1]
        except BaseException as error:
            running = [future for future in futures if not future.cancel()]
            if isinstance(error, Exception):
                wait(running)
            else:  # Ctrl-C can leave the pool's locks held, so trust it no more
                _helpers.cache_clear()
            raise


def add_up(terms: Callable[[Job], Iterable[Array]], jobs: Sequence[Job]) -> Array:
    """The sum of the `terms` of all jobs, in an order that timing cannot change."""
    return reduce(np.add, in_threads(lambda job: reduce(np.add, terms(job)), jobs))
