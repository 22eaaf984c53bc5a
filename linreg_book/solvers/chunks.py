"""Least squares one chunk of rows at a time, through summaries that merge."""

from dataclasses import replace

import numpy as np

from linreg_book.least_squares import back_substitute, solve_factored
from linreg_book.solvers.blocks import Problem
from linreg_book.solvers.least_squares import (
    HARMLESS_CONDITION,
    SMALL_JOB,
    Fit,
    gram_summary,
    solve_with_summary,
)
from linreg_book.solvers.rank import condition
from linreg_book.streaming import Summary

# Up to this κ, rows added to a fit's own Cholesky factor lose about a digit more than
# with QR. Beyond it, the factor is worth another pass over the data.
RESUMABLE_CONDITION = 300.0


def summarize_chunk(problem: Problem) -> Summary:
    """The summary with the accuracy of QR, by Cholesky where that can reach it."""
    problem = replace(problem, intercept=True)  # a summary serves either model
    m, n = problem.X.shape
    summary = gram_summary(problem) if m > n and m * n > SMALL_JOB else None
    if summary is None:
        return problem.summary()
    if condition(summary.R[:, : n + 1]) <= HARMLESS_CONDITION:
        return summary
    return _factor_again(problem, summary)


def _factor_again(problem: Problem, summary: Summary) -> Summary:
    """Correct an inexact R: the rows times R⁻¹ have a Gram matrix close to I."""
    first, R = 1 - problem.intercept, summary.R.copy()
    used = R[first:, first:]
    k, identity = len(used), np.eye(used.shape[1])
    square = np.vstack([used, identity[k:]])
    inverse = back_substitute(square, identity)
    G = problem.total(lambda B: (Q := B.whole()[:, first:] @ inverse).T @ Q)[:k]
    correction = np.linalg.cholesky(G[:, :k], upper=True)
    used[:] = correction @ solve_factored(correction, G) @ square
    return summary._replace(R=R)


def solve_resumably(problem: Problem, method: str) -> tuple[Fit, Summary]:
    """Solve, and keep a summary into which later chunks can be merged."""
    m, n = problem.X.shape
    fit, summary = solve_with_summary(problem, method)
    if summary is None:
        # Wide rows are as small as their factor, which `merge` will compute.
        rows = next(problem.blocks([slice(0, m)])).whole()
        return fit, Summary(m, problem.origin, rows)
    if not len(summary.R) == n + 1 < m:  # QR, which adds rows for the residuals
        return fit, summary
    used = slice(1 - problem.intercept, n + 1)
    kappa = condition(summary.R[used, used])
    if kappa > HARMLESS_CONDITION and problem.X.size <= SMALL_JOB:
        return fit, problem.summary()
    if kappa > RESUMABLE_CONDITION:
        summary = _factor_again(problem, summary)
    # Keep what refinement won: only the change that later rows make is inexact.
    summary.R[1:, n + 1 :] = summary.R[1:, 1 : n + 1] @ fit.w
    return fit, summary
