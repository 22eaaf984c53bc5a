"""The centred data as the penalised solvers need them: small, and with their mean."""

import numpy as np

from linreg_book.model import Array
from linreg_book.streaming import Summary, move_origin


def intercepts(w: Array, mean: Array) -> Array:
    """For n × t weights, the t intercepts that pass through the mean of [X Y]."""
    return mean[len(w) :] - mean[: len(w)] @ w


def centred_factor(summary: Summary, intercept: bool) -> tuple[Array, Array]:
    """`Problem.centred`, with the rows rotated into as few as the summary has."""
    if not intercept:
        _, origin, R = move_origin(summary, np.zeros_like(summary.origin))
        return origin, R[:, 1:]
    _, origin, R = summary
    return origin + R[0, 1:] / R[0, 0], R[1:, 1:]
