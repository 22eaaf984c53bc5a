"""Bring the contenders to equal accuracy, then time them in turns."""

import math
import signal
import time
import tracemalloc
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from tests.benchmarks.data import Table, make_data
from tests.benchmarks.results import Result, Side

# BLAS threads spin for about this long after a call, at the next contender's expense.
PAUSE_SECONDS = 0.15
TURNS = 3
TURN_SECONDS = 0.04
# A peer slower than this is timed once, in the run that checked its accuracy.
SLOW_SECONDS = 1.5
MOST_TOLERANCES = 8


class Contender(NamedTuple):
    """A way to do the job. `run` takes a tolerance; `tol` is the first to try.

    With `scale`, `run` does only 1/scale of the job.
    """

    name: str
    run: Callable[[Any], Any]
    tol: float | None = None
    scale: float = 1


class Race(NamedTuple):
    """One job. Peers, the likely winner first, must get `error` down to `goal`."""

    ours: Contender
    peers: list[Contender]
    error: Callable[[Any], float]
    goal: float = math.inf


@dataclass(frozen=True)
class Row:
    """A race on data of one shape and form. Calling it gives its result."""

    build: Callable[[Table, Table], Race]
    shape: tuple[int, int]
    target: float | None = 2
    form: str = "plain"
    limit: float | None = None
    memory: bool = False
    bare: Callable[[Table, Table], Contender] | None = None

    def __call__(self) -> Result:
        X, y = make_data(*self.shape, self.form)
        result = compete(self.build(X, y), self.memory)
        if self.bare:
            side = Side("bare", math.inf)
            for _ in range(TURNS):
                _turn(self.bare(X, y), side)
            result.bare_seconds = side.seconds
        result.shape, result.data_megabytes = list(X.shape), np.asarray(X).nbytes / 1e6
        result.target, result.limit = self.target, self.limit
        return result


def compete(race: Race, memory: bool = False) -> Result:
    """Ours against the fastest peer that reaches the goal, at that peer's error."""
    peers = _qualify(race)
    name = min(peers, key=lambda name: peers[name].seconds)
    peer, rival = peers[name], next(c for c in race.peers if c.name == name)
    ours = _tune(race.ours, race.error, peer.allowed_error)
    ours.seconds = math.inf  # that run may have paid for the compiler
    for _ in range(TURNS):
        _turn(race.ours, ours)
        _turn(rival, peer)
    if memory:
        ours.megabytes, peer.megabytes = _peak(race.ours, ours), _peak(rival, peer)
    beaten = [c.name for c in race.peers if c is not rival]
    others = {name: peers[name].seconds if name in peers else None for name in beaten}
    return Result(ours, peer, others)


def _qualify(race: Race) -> dict[str, Side]:
    """The peers that reach the goal in reasonable time, each timed roughly."""
    sides: dict[str, Side] = {}
    for peer in race.peers:
        best = min((side.seconds for side in sides.values()), default=0)
        try:
            side = _tune(peer, race.error, race.goal, best and 1.5 * best + 0.2)
        except TimeoutError:
            continue
        if side.error is not None and side.error <= race.goal:
            if len(race.peers) > 1 and not (best and side.seconds > 2 * best + 0.1):
                _turn(peer, side)
            sides[peer.name] = side
    if not sides:
        raise RuntimeError(f"No peer reached an error of {race.goal:g}.")
    return sides


def _tune(
    contender: Contender, error: Callable[[Any], float], goal: float, cut_off: float = 0
) -> Side:
    """Tighten the tolerance, if there is one, until the error is at most `goal`."""
    name, run, tol, scale = contender
    for _ in range(MOST_TOLERANCES):
        with _at_most(cut_off):
            start = time.perf_counter()
            answer = run(tol)
            seconds = time.perf_counter() - start
        found = float(error(answer))
        side = Side(name, seconds * scale, found, tol, scale)
        if tol is None or not found > goal:
            break
        tol *= min(max(0.7 * goal / found, 1e-3), 0.3)
    return side


@contextmanager
def _at_most(seconds: float) -> Iterator[None]:
    """Raise TimeoutError once `seconds` have passed. Zero sets no limit."""

    def stop(*_: object) -> None:
        raise TimeoutError

    before = signal.signal(signal.SIGALRM, stop)
    signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, before)


def _turn(contender: Contender, side: Side) -> None:
    """Pause, call the contender for a short while, and keep its best time."""
    if SLOW_SECONDS < side.seconds / side.scale < math.inf:
        return
    time.sleep(PAUSE_SECONDS)
    end = time.perf_counter() + TURN_SECONDS
    while True:
        start = time.perf_counter()
        contender.run(side.tol)
        now = time.perf_counter()
        side.seconds = min(side.seconds, (now - start) * side.scale)
        if now > end:
            return


def _peak(contender: Contender, side: Side) -> float:
    """The most megabytes that one call holds at a time, beyond its input."""
    tracemalloc.start()
    try:
        contender.run(side.tol)
        return tracemalloc.get_traced_memory()[1] / 1e6
    finally:
        tracemalloc.stop()
