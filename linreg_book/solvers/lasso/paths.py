"""Lasso and elastic-net paths: choose a method for the data, and check its result.

Few columns are solved from their Gram matrix and many from a working set. Any λ
at which rounding spoils that is solved again by QR, and λ = 0 is least squares.
"""

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from linreg_book.features import Mask
from linreg_book.model import Array
from linreg_book.ridge import shrunk_weights
from linreg_book.solvers.blocks import Problem
from linreg_book.solvers.centring import centred_factor
from linreg_book.solvers.lasso.gram import descend
from linreg_book.solvers.lasso.qr import solve_by_qr
from linreg_book.solvers.lasso.wide import descend_wide
from linreg_book.solvers.lasso.working_set import working_set
from linreg_book.solvers.ridge import solve_directly
from linreg_book.solvers.spectrum import spectrum

# Rounding in the gap's own sum keeps it from going much lower.
SMALLEST_TOL = 1e-14

_UNSQUARABLE = (
    "X or y is too large or small to choose alphas: rescale it, or list them."
)


class Path(NamedTuple):
    """For each of k strengths λ: weights (k × n), an intercept and a duality gap."""

    W: Array
    b: Array
    gaps: Array


def count_of(lams: Array | int) -> int:
    """How many values of λ `Paths.grid` will give for this request."""
    return lams if isinstance(lams, int) else len(lams)


def gram_width(fits: int) -> int:
    """The most columns whose whole Gram matrix this many values of λ would repay."""
    return 100 + 50 * fits


def suits_gram(problem: Problem, fits: int) -> bool:
    """Whether to solve from the whole Gram matrix."""
    m, n = problem.X.shape
    return n <= min(m, gram_width(fits))


class Paths:
    """The solutions of one problem, at any λ and r, sharing the passes over X.

    Args:
        data: Gives the problem, with one target. Called only if its rows are needed.
        fits: How many values of λ will be asked for.
        moments: The mean and covariance of [X y], if they are known already.
    """

    def __init__(
        self,
        data: Callable[[], Problem],
        fits: int,
        moments: tuple[Array, Array] | None = None,
    ) -> None:
        self._data = data
        self.C: Array | None = None
        with np.errstate(all="ignore"):
            if moments is None and suits_gram(self.problem, fits):
                moments = self._moments()
            if moments is None:
                self.held = working_set(self.problem)
                self.mean, self.c = self.held.mean, self.held.c
            else:
                self.mean, self.C = moments
                self.c = self.C[-1, :-1]

    @cached_property
    def problem(self) -> Problem:
        return self._data()

    def _moments(self) -> tuple[Array, Array]:
        with np.errstate(all="ignore"):
            mean, gram = self.problem.moments()
            return mean, gram / self.problem.total_weight

    @cached_property
    def table(self) -> Array:
        """At most min(m, n + 1) rows whose Gram matrix is the covariance of [X y]."""
        (m, n), root = self.problem.X.shape, np.sqrt(self.problem.total_weight)
        if m <= n:
            return self.problem.centred()[1] / root
        return centred_factor(self.problem.summary(), self.problem.intercept)[1] / root

    def grid(self, lams: Array | int, r: float, eps: float | None) -> Array:
        """`lams` in falling order; or so many, geometrically from λmax to eps·λmax.

        With no eps they end where neither part of the penalty shrinks even the
        column in the smallest units by much more than a thousandth.
        """
        if not isinstance(lams, int):
            return np.sort(lams)[::-1]
        variances = self.held.variances() if self.C is None else self.C.diagonal()[:-1]
        if not np.isfinite(variances + self.c).all():
            raise ValueError(_UNSQUARABLE)
        sd = np.sqrt(np.abs(variances))
        varies = sd > 1e-14 * np.abs(self.mean[:-1])
        sd, c = sd[varies], np.abs(self.c[varies])
        if not c.any():  # every λ gives w = 0
            return np.geomspace(1, eps or 1e-3, lams)
        top = c.max() / r if r > 0 else 1e3 * sd.max() ** 2
        ends = [1e-3 * top]
        if r > 0:
            ends.append(1e-3 * (c / sd).max() * sd.min() / r)
        if r < 1:
            ends.append(1e-3 * sd.min() ** 2 / (1 - r))
        end = top * eps if eps else min(ends)
        if not 0 < end <= top < np.inf:
            raise ValueError(_UNSQUARABLE)
        return np.geomspace(top, end, lams)

    def solve(self, lams: Array, r: float, tol: float) -> Path:
        """Minimise J at each of the falling `lams`, to a duality gap of tol·J."""
        W, gaps = np.zeros((len(lams), len(self.c))), np.zeros(len(lams))
        if k := np.count_nonzero(lams):
            W[:k], gaps[:k] = self._descend(lams[:k], r, max(tol, SMALLEST_TOL))
        for i in np.flatnonzero(np.isnan(gaps)):
            starts = [W[i], W[i - 1] * (i > 0)]
            W[i], gaps[i] = solve_by_qr(self.table, starts, lams[i], r)
        b = self.mean[-1] - W @ self.mean[:-1]
        if k < len(lams):
            fit = solve_directly(self.problem, 0)
            W[k:], b[k:] = fit.w.T, fit.b
        return Path(W, b, gaps)

    def _descend(self, lams: Array, r: float, tol: float) -> tuple[Array, Array]:
        """Come down from λmax in stages, so that few weights change at a time."""
        wide = self.C is None and len(self.problem.X) < len(self.c)
        if wide and r == 0:  # ridge needs no stages: one decomposition serves every λ
            s, V, C, _ = spectrum(self.problem)
            alphas = lams * self.problem.total_weight
            return shrunk_weights(s, V, C[:, 0], alphas), np.zeros(len(lams))
        top = float(np.abs(self.c).max()) / max(r, 1e-3)
        if not np.isfinite(top):
            return np.zeros((len(lams), len(self.c))), np.full(len(lams), np.nan)
        # If most columns of tall data may enter, a working set would save nothing.
        if self.C is None and not wide and np.mean(abs(self.c) > r * lams[-1]) > 0.5:
            self.mean, self.C = self._moments()
            self.c = self.C[-1, :-1]
        stages, needed = _stages(top, lams, 0.3 if wide else 1e-4)
        if self.C is None:
            with np.errstate(all="ignore"):
                W, gaps = descend_wide(self.held, stages, needed, r, tol)
        else:
            G, var = self.C[:-1, :-1], self.C[-1, -1]
            W, gaps = descend(G, self.c, var, np.zeros(len(G)), stages, r, tol)
        return W[needed], gaps[needed]


def _stages(top: float, lams: Array, ratio: float) -> tuple[Array, Mask]:
    """`lams` with values added where they fall by more than `ratio`; which are old."""
    stages, needed = lams, np.ones(len(lams), bool)
    if lams[-1] >= ratio * top:
        return stages, needed
    above = np.append(top, np.minimum(lams[:-1], top))
    for i in np.flatnonzero(lams < ratio * above)[::-1]:
        high, low = np.log(above[i]), np.log(lams[i])
        count = min(int((low - high) / np.log(ratio)), 40)
        added = np.exp(high + (low - high) * np.arange(1, count + 1) / (count + 1))
        stages = np.concatenate([stages[:i], added, stages[i:]])
        needed = np.concatenate([needed[:i], np.zeros(count, bool), needed[i:]])
    return stages, needed


def fit_one(problem: Problem, lam: float, r: float, tol: float) -> Path:
    """A path of one λ. With no L1 term, it is solved directly."""
    if lam * r == 0:
        fit = solve_directly(problem, lam * problem.total_weight)
        return Path(fit.w.T, fit.b, np.zeros(1))
    with problem.threaded():
        return Paths(lambda: problem, 1).solve(np.array([lam], float), r, tol)
