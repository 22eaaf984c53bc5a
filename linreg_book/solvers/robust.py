"""Huber regression that reaches the optimum at any rank, offset or scale.

Reweighting runs on orthonormal columns, and stops on the optimality condition. It
crawls or stalls where the best σ is near zero and the loss has become |e|, with its
corner. An interior-point method, a weighted least-squares step too, takes over there.
"""

from functools import reduce
from typing import NamedTuple

import numpy as np

from linreg_book.features import Mask
from linreg_book.least_squares import solve_factored, triangular_factor
from linreg_book.model import Array
from linreg_book.robust import huber_scale, huber_weights
from linreg_book.solvers.blocks import Problem, row_blocks
from linreg_book.solvers.rank import shortest
from linreg_book.solvers.span import Span

# All on the scale of a typical deviation of y from its median.
GRADIENT_TOLERANCE = 1e-9
GAP_TOLERANCE = 1e-13
ZERO = 1e-9
# So far out, a target's pull no longer depends on its size; its square stays finite.
FARTHEST = 1e100

REWEIGHTINGS = 30
INTERIOR_STEPS = 300


class HuberFit(NamedTuple):
    """Weights (n × 1), intercept (1), σ, and the rows further out than εσ."""

    w: Array
    b: Array
    sigma: float
    outliers: Mask


def solve_huber(problem: Problem, epsilon: float) -> HuberFit:
    """Minimise Σ σ·(1 + H(eᵢ/σ)), with the shortest w if columns are redundant."""
    X, y = problem.X, problem.Y[:, 0]
    centre = float(np.median(y)) * problem.intercept
    y = y - centre
    unit = float(np.median(np.abs(y[y != 0]))) if y.any() else 1.0
    y = np.clip(y, -FARTHEST * unit, FARTHEST * unit) / unit
    # Beyond √m no residual is clipped, whatever ε is.
    epsilon = min(epsilon, np.sqrt(len(y)) + 1)

    span = Span(problem)
    Q = span.coordinates(X)
    c: Array
    if Q.shape[1] == len(y):
        c, sigma = y @ Q, 0.0
    else:
        c, sigma = _reweight(Q, y, epsilon) or _interior_point(Q, y, epsilon)
    fitted = Q @ c
    outliers = np.abs(y - fitted) > max(epsilon * sigma, ZERO * _magnitude(c, len(y)))
    w = shortest(unit * (span.inverse[1:] @ c)[:, None], span.basis)
    b = centre + unit * fitted.mean() * problem.intercept - span.mean @ w
    return HuberFit(w, b, unit * sigma, outliers)


def _magnitude(c: Array, m: int) -> float:
    """The size of the fitted values, which rounding is in proportion to; at least 1."""
    return max(1.0, float(np.linalg.norm(c) / np.sqrt(m)))


def _gram(Q: Array, weights: Array) -> Array:
    """Qᵀ·diag(weights)·Q, in blocks that stay in the processor's cache."""
    blocks = row_blocks(len(Q), 1 + Q.shape[1], entries=2**14)
    return reduce(np.add, ((Q[rows].T * weights[rows]) @ Q[rows] for rows in blocks))


def _reweight(Q: Array, y: Array, epsilon: float) -> tuple[Array, float] | None:
    """The coefficients of Q and σ; None unless they are proved optimal.

    Newton's step gives the outliers weight zero and needs far fewer rounds, so it is
    tried first. Its matrix is kept for as long as each step gains a digit.
    """

    def measure(e: Array) -> tuple[Array, float, Array]:
        sigma = huber_scale(e, epsilon)
        return e, sigma, np.clip(e, -epsilon * sigma, epsilon * sigma) @ Q

    norm = np.linalg.norm
    c = np.clip(y, -6, 6) @ Q  # least squares, with the wildest targets reined in
    e, sigma, pull = measure(y - Q @ c)
    curvature: Array | None = None
    for _ in range(REWEIGHTINGS):
        if sigma < np.finfo(float).eps:
            break
        if norm(pull) <= GRADIENT_TOLERANCE * sigma * np.sqrt(len(y)):
            return c, sigma
        if curvature is None:
            inside = np.abs(e) <= epsilon * sigma
            z = inside * e / sigma
            drift = z @ Q  # σ moves with the fit, which flattens the objective
            curvature = _gram(Q, 1.0 * inside) - np.outer(drift, drift) / max(
                z @ z, ZERO
            )
        step = np.linalg.lstsq(curvature, pull)[0]
        after = measure(e - Q @ step)
        if norm(after[2]) > norm(pull) / 10:
            curvature = None
        if norm(after[2]) > norm(pull) / 2:
            weights = huber_weights(e, sigma, epsilon)
            step = np.linalg.lstsq(_gram(Q, weights), pull)[0]
            after = measure(e - Q @ step)
        c, (e, sigma, pull) = c + step, after
    return None


def _interior_point(Q: Array, y: Array, epsilon: float) -> tuple[Array, float]:
    """Newton's method on the optimality conditions, with their corners rounded by μ.

    With u the clipped e/σ, the conditions are Qᵀu = 0 and e = σu + above − below.
    Each of (above, below, σ) has a slack, (ε − u, ε + u, (m − ‖u‖²)/2). All stay
    positive, and each product with its slack is steered to a μ that falls to zero.
    """
    m, p = Q.shape
    c, u = np.zeros(p), np.zeros(m)
    x = np.concatenate([np.maximum(y, 0) + 1, np.maximum(-y, 0) + 1, [2 / m]])
    slack = np.append(np.full(2 * m, epsilon), m / 2)
    x += np.abs(y).mean() * epsilon / slack
    size = 0.0
    for _ in range(INTERIOR_STEPS):
        gap, sigma = x @ slack / len(x), x[-1]
        if gap < GAP_TOLERANCE * _magnitude(c, m):
            return c, float(sigma) if sigma > ZERO * _magnitude(c, m) else 0.0
        mu = gap * max(0.05, (1 - size) ** 2 / 2)
        aim, ratio = mu / slack, x / slack
        weights = 1 / (sigma + ratio[:m] + ratio[m:-1])
        target = y - Q @ c - sigma * u - aim[:m] + aim[m:-1]
        shortfall = (m - u @ u) / 2 - slack[-1]

        B = np.column_stack([Q, u])
        last = np.append(np.zeros(p), ratio[-1] ** -0.5)
        R = triangular_factor(np.vstack([B * np.sqrt(weights)[:, None], last]))
        wanted = np.append(-u @ Q, slack[-1] + shortfall - mu / sigma)
        step, du = np.zeros(p + 1), weights * target
        for _ in range(2):  # the second round repairs the rounding of the first
            missing = du @ B - wanted - last**2 * step
            correction = solve_factored(R, missing)
            step += correction
            du -= weights * (B @ correction)

        d_slack = np.concatenate([-du, du, [shortfall - u @ du]])
        dx = aim - x - ratio * d_slack
        size = 0.99 / max(0.99, np.max(-dx / x), np.max(-d_slack / slack))
        c += size * step[:p]
        u += size * du
        x += size * dx
        slack += size * d_slack
    raise ArithmeticError("Huber regression did not converge on these data.")
