"""How a fit's residuals correlate with the columns: the input of a refinement step."""

import numpy as np

from linreg_book.model import Array, design_matrix
from linreg_book.refinement import (
    precise_product,
    precise_residuals,
    two_product,
    two_sum,
)
from linreg_book.solvers.blocks import BLOCK_ENTRIES, Problem, row_blocks
from linreg_book.solvers.products import Block, product


def correlations(problem: Problem, theta: Array, origin: Array) -> Array:
    """[1, X − origin]ᵀ·weight·e, for the residuals e of each column of θ."""
    n = problem.X.shape[1]
    height = theta[0] + problem.origin[:n] @ theta[1:] - problem.origin[n:]

    def term(block: Block) -> Array:
        Z, ends = block
        E = ends[1:] - np.outer(height, ends[0]) - theta[1:].T @ Z.T
        return np.column_stack([E.dot(ends[0]), product(E, Z)]).T

    g = problem.total(term)
    g[1:] += np.outer(problem.origin[:n] - origin[:n], g[0])
    return g


def precise_correlations(problem: Problem, theta: Array, origin: Array) -> Array:
    """`correlations`, as if computed with twice the digits and then rounded."""
    m, n = problem.X.shape
    high, low = np.zeros_like(theta), np.zeros_like(theta)
    for rows in row_blocks(m, n + 1, BLOCK_ENTRIES // 8):
        A = design_matrix(problem.X[rows])
        columns = np.asfortranarray(A)  # the order in which residuals are summed
        Z, Z_low = two_sum(A, -np.append(0, origin[:n]))
        for k, y in enumerate(problem.Y[rows].T):
            e, e_low = precise_residuals(columns, y, theta[:, k])
            if problem.weights is not None:
                e, lost = two_product(e, problem.weights[rows])
                e_low = e_low * problem.weights[rows] + lost
            g, g_low = precise_product(e, Z)
            high[:, k], lost = two_sum(high[:, k], g)
            low[:, k] += lost + g_low + e_low @ Z + e @ Z_low
    return high + low
