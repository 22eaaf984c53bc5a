"""Ridge on real data: minimise the weighted RSS + alpha·‖w‖² by a named method."""

from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy import sparse

from linreg_book.model import Array
from linreg_book.solvers import least_squares
from linreg_book.solvers.blocks import Problem
from linreg_book.solvers.krylov import solve_krylov
from linreg_book.solvers.spectrum import spectrum
from linreg_book.solvers.standardized import DENSE_ENTRIES
from linreg_book.solvers.stochastic import Seed, solve_sag

ITERATIVE = ("cg", "lsqr", "sag", "saga")


class Budget(NamedTuple):
    """When to stop, as `Ridge` defines it, and the source of SAG's random rows."""

    tol: float
    max_iter: int
    seed: Seed


class RidgeFit(NamedTuple):
    """Weights (n × t), intercepts (t), and how they were found."""

    w: Array
    b: Array
    method: str
    steps: int = 1
    converged: bool = True


def solve(problem: Problem, alpha: float, method: str, budget: Budget) -> RidgeFit:
    """Solve by `method`; see `Ridge` for the choices. X may be sparse for some."""
    if sparse.issparse(problem.X):
        if method == "auto" and np.prod(problem.X.shape) <= DENSE_ENTRIES:
            problem = replace(problem, X=sparse.csr_array(problem.X).toarray())
        else:
            method = "lsqr" if method == "auto" else method
            return _iterate(problem, alpha, method, budget)
    if method in ITERATIVE and alpha > 0:
        return _iterate(problem, alpha, method, budget)
    return solve_directly(problem, alpha, svd=method == "svd")


def solve_directly(problem: Problem, alpha: float, svd: bool = False) -> RidgeFit:
    """By Cholesky where that is safe and the SVD is not asked for, else by the SVD."""
    if alpha == 0:
        w, b, _ = least_squares.solve(problem, "svd" if svd else "auto")
        return RidgeFit(w, b, "least_squares")
    if not svd:
        with suppress(ValueError):  # raised where the normal equation is unsafe
            w, b, _ = least_squares.solve(problem, "normal", alpha)
            return RidgeFit(w, b, "cholesky")
    return RidgeFit(*spectrum(problem).fit(alpha), "svd")


def _iterate(problem: Problem, alpha: float, method: str, budget: Budget) -> RidgeFit:
    if method in ("cg", "lsqr"):
        w, b, steps = solve_krylov(problem, alpha, method, budget.tol, budget.max_iter)
        return RidgeFit(w, b, method, steps, steps < budget.max_iter)
    runs = [
        solve_sag(
            replace(problem, Y=y[:, None]),
            alpha / problem.total_weight,
            saga=method == "saga",
            tol=budget.tol**2,  # the objective's error is the square of the weights'
            max_iter=budget.max_iter,
            seed=budget.seed,
        )
        for y in problem.Y.T
    ]
    ws, bs, histories, converged = zip(*runs, strict=True)
    epochs = max(map(len, histories)) - 1
    return RidgeFit(np.column_stack(ws), np.array(bs), method, epochs, all(converged))
