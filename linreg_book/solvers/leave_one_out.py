"""Ridge's leave-one-out error at many alphas, from one decomposition."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from linreg_book.model import Array
from linreg_book.ridge import loo_squares, shares_lost, shrunk_weights
from linreg_book.solvers.blocks import BLOCK_ENTRIES, Problem
from linreg_book.solvers.centring import intercepts
from linreg_book.solvers.least_squares import gram_summary
from linreg_book.solvers.rank import EPS, condition
from linreg_book.solvers.rows import Rows
from linreg_book.solvers.spectrum import (
    Spectrum,
    from_rows,
    from_summary,
    is_wide,
    spectrum,
)
from linreg_book.solvers.threads import in_threads

# A Gram matrix loses about κ² of the 16 digits, and leverages cannot be refined.
GRAM_CONDITION = 1e4
# Below this, 1 − h is mostly the rounding error of h.
TINY_SLACK = 1e-7

# The weights and the intercepts at an alpha.
Fitter = Callable[[float], tuple[Array, Array]]


def leave_one_out(problem: Problem, alphas: Array | int) -> tuple[Array, Array, Fitter]:
    """The alphas, the unweighted leave-one-out MSE at each, and a way to fit.

    An integer asks for that many alphas, spread over the range where they matter.
    """
    if is_wide(problem):
        U, s, Y, fit = _wide_spectrum(problem)
        alphas = _grid(alphas, s)
        return alphas, _wide_errors(problem, U, s, Y, alphas), fit
    with problem.threaded():
        return _leave_one_out_tall(problem, alphas)


def _leave_one_out_tall(
    problem: Problem, alphas: Array | int
) -> tuple[Array, Array, Fitter]:
    summary = gram_summary(problem)
    if summary is None or condition(summary.R[1:, 1 : len(summary.R)]) > GRAM_CONDITION:
        summary = problem.summary()
    whole = from_summary(problem, summary)
    alphas = _grid(alphas, whole.s)
    # The mean is rounded to the size of the offsets; mean − origin, so found, is not.
    drift = np.zeros_like(problem.origin)
    if problem.intercept:
        drift = summary.origin - problem.origin + summary.R[0, 1:] / summary.R[0, 0]
    return alphas, _tall_errors(problem, whole, drift, alphas), whole.fit


def _grid(alphas: Array | int, s: Array) -> Array:
    """From shrinking no direction by over 0.1%, to shrinking all by 99.9%."""
    if not isinstance(alphas, int):
        return alphas
    low, high = (s.min(), s.max()) if len(s) else (1.0, 1.0)
    low, high = np.clip([low, high], 1e-150, 1e150) ** 2 * [1e-3, 1e3]
    return np.geomspace(low, high, alphas)


def _tall_errors(
    problem: Problem, whole: Spectrum, drift: Array, alphas: Array
) -> Array:
    """One pass: each block of rows yields its rows of U, and then all its errors."""
    (m, t), (s, V, C, _) = problem.Y.shape, whole
    # A centred row of X times this is its row of U, and then minus its fitted values.
    mix = np.vstack([(V / s).T, -C.T @ (V / s).T])
    shift = mix @ drift[: len(V)] + np.append(0 * s, drift[len(V) :])
    lost = shares_lost(s, alphas)

    def squares(share: list[slice]) -> Array:
        total = np.zeros(len(alphas))
        for rows, (Z, ends) in zip(share, problem.blocks(share), strict=True):
            columns = mix @ Z.T  # each in one piece
            columns -= shift[:, None]
            columns[len(s) :] += ends[1:]
            U, E = columns[: len(s)].T, columns[len(s) :].T
            slack = 1 - problem.intercept / m - np.einsum("ij,ij->i", U, U)
            if (lone := slack < TINY_SLACK).any():
                lone &= slack + U**2 @ lost[alphas.argmin()] < TINY_SLACK
                for i in rows.start + np.flatnonzero(lone):
                    total += _refit_without(problem, i, alphas)
                U, E, slack = U[~lone], E[~lone], slack[~lone]
            total += _squares(E, slack, U, C, lost)
        return total

    # Small blocks, since each brings several arrays of its size into the cache.
    return np.sum(in_threads(squares, problem.shares(split=4)), axis=0) / (m * t)


def _refit_without(problem: Problem, i: int, alphas: Array) -> Array:
    """Row i's squared errors by definition, for a row that the fit passes through."""
    X, Y, n = problem.X, problem.Y, problem.X.shape[1]
    rest = replace(problem, X=np.delete(X, i, axis=0), Y=np.delete(Y, i, axis=0))
    s, V, C, mean = spectrum(rest)
    paths = [shrunk_weights(s, V, c, alphas) @ (X[i] - mean[:n]) for c in C.T]
    return np.sum(((Y[i] - mean[n:])[:, None] - paths) ** 2, axis=0)


def _squares(E: Array, slack: Array, U: Array, C: Array, lost: Array) -> Array:
    """Σ (e/(1 − h))² over these rows and all targets, for each alpha."""
    total = np.zeros(len(lost))
    size = max(64, BLOCK_ENTRIES // 4 // len(lost))  # so the errors stay in cache
    for start in range(0, len(U), size):
        rows = slice(start, start + size)
        for e, c in zip(E[rows].T, C.T, strict=True):
            total += loo_squares(e, slack[rows], U[rows], c, lost)
    return total


def _wide_errors(
    problem: Problem, U: Array, s: Array, Y: Array, alphas: Array
) -> Array:
    """With few rows, U is small enough to hold whole. Y is centred."""
    m, C = len(Y), U.T @ Y
    E, slack = Y - U @ C, 1 - problem.intercept / m - np.sum(U**2, axis=1)
    # Least squares passes through most rows here: their e and 1 − h are exactly 0.
    through = (slack < TINY_SLACK) | (len(s) == m - problem.intercept)
    E[through], slack[through] = 0, 0
    # At α = 0 that leaves 0/0, so we take the limit.
    positive = np.maximum(alphas, (EPS * s.min(initial=1.0)) ** 2)
    return _squares(E, slack, U, C, shares_lost(s, positive)) / Y.size


def _wide_spectrum(problem: Problem) -> tuple[Array, Array, Array, Fitter]:
    """U, s, the centred Y and the fit; from the m × m matrix ZZᵀ if that is safe."""
    rows, rank = Rows(problem), len(problem.X) - problem.intercept
    if np.isfinite(rows.K).all():
        values, U = np.linalg.eigh(rows.K)
        if values[-rank] > max(values[-1] / GRAM_CONDITION**2, 1e-280):
            U, s = U[:, -rank:], np.sqrt(values[-rank:])

            def fit(alpha: float) -> tuple[Array, Array]:
                # V = ZᵀU/s would cost twice as much as K, so Zᵀ comes last.
                dual = shrunk_weights(s, U / s, rows.Y.T @ U, np.array([alpha]))
                w = rows.combine(dual.T)
                return w, intercepts(w, rows.mean)

            return U, s, rows.Y, fit
    U, whole = from_rows(problem, *problem.centred())
    return U, whole.s, rows.Y, whole.fit
