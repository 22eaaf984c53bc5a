"""The elastic net from a Gram matrix: sweeps, or Newton steps where they crawl.

Once the signs of the weights are fixed, J is a quadratic, and one linear solve
finishes what would take coordinate descent thousands of sweeps on correlated
columns. Its Cholesky factor is updated as columns come and go. This is an active-set
method, written in loops that Numba can compile.
"""

import numpy as np

from linreg_book.features import Indices
from linreg_book.lasso import duality_gap, sweep
from linreg_book.model import Array, soft_threshold
from linreg_book.solvers.compiling import fastest
from linreg_book.solvers.lasso.factor import (
    backward,
    extend,
    forward,
    remove,
    subtract,
)
from linreg_book.solvers.rank import EPS

# A column with less than this share of its variance to itself counts as dependent.
DEPENDENT = 1e-9
# A factor that takes fewer multiplications than this is always worth having.
CHEAP = 20_000


def descend(
    G: Array,
    c: Array,
    var: float,
    w: Array,
    lams: Array,
    r: float,
    tol: float,
    wide: bool = False,
) -> tuple[Array, Array]:
    """Solve at each λ in turn, starting from w, until the gap is at most tol·J.

    Args:
        G: The covariances of the features.
        c: Their covariances with y.
        var: The variance of y.
        w: The starting weights.
        lams: The strengths λ, all positive.
        r: The mix.
        tol: The relative duality gap to reach.
        wide: Whether there are fewer rows than columns. Sweeps would then bring in
            more columns than can be independent, so none are made.

    Returns:
        A row of weights and a gap for each λ. The gap is NaN where the Gram matrix
        has too few digits for the problem.
    """
    n = len(c)
    W, gaps = np.zeros((len(lams), n)), np.full(len(lams), np.nan)
    if _in_range(G.diagonal(), c, var):
        seconds = len(lams) * (3e-4 + 3e-6 * n**2) + 5e-8 * n**3
        loop = fastest(_descend, seconds, *_HELPERS)
        G, c, w, lams = (np.ascontiguousarray(a) for a in (G, c, w.copy(), lams))
        with np.errstate(all="ignore"):
            loop(G, c, float(var), w, lams, float(r), float(tol), wide, W, gaps)
    return W, gaps


def _in_range(variances: Array, c: Array, var: float) -> bool:
    """Whether no variance has overflowed or underflowed; a constant's is truly zero."""
    if 1e-280 < var < 1e280 and variances.min() > 1e-280 and variances.max() < 1e280:
        return True
    squares = np.append(variances, var)
    constant = (squares == 0) & np.append(c == 0, not c.any())
    return bool(np.all(constant | ((squares > 1e-280) & (squares < 1e280))))


def credible(h: Array, w: Array, l1: Array, noise: Array) -> Array:
    """Move h = g − l2·w towards its optimal value by at most its rounding `noise`.

    Without this, no gap could close once l1 is as small as that noise.
    """
    moved = np.empty(len(h))
    for j in range(len(h)):
        low = l1[j] if w[j] > 0 else -l1[j]
        high = -l1[j] if w[j] < 0 else l1[j]
        moved[j] = min(max(min(max(h[j], low), high), h[j] - noise[j]), h[j] + noise[j])
    return moved


def _descend(
    G: Array,
    c: Array,
    var: float,
    w: Array,
    lams: Array,
    r: float,
    tol: float,
    wide: bool,
    W: Array,
    gaps: Array,
) -> None:
    n = len(c)
    R, order, size = np.empty((n, n)), np.empty(n, np.intp), 0
    g, sd = np.empty(n), np.empty(n)
    raw, bound, noise, excess = np.empty(n), np.empty(n), np.empty(n), np.empty(n)
    _covariances(G, c, w, g)
    for j in range(n):
        sd[j] = np.sqrt(G[j, j])
    goal = tol if r > 0 else 0.0  # ridge's gap is small long before w is accurate
    for i in range(len(lams)):
        l1, l2 = lams[i] * r, lams[i] * (1 - r)
        # The lasso's factor does not depend on λ, so it serves the whole path.
        size, uses = (size, len(lams) - i) if r == 1 else (0, 1)
        sweeps, steps, before = 0, 0, np.inf
        while steps < 50 + n:  # any more, and rounding has stalled the method
            mse, J, reach = var, 0.0, np.sqrt(var)
            for j in range(n):
                mse -= w[j] * (c[j] + g[j])
                J += l1 * abs(w[j]) + l2 / 2 * w[j] * w[j]
                reach += sd[j] * abs(w[j])  # the size of the terms in y − Xw
            mse = max(mse, 0.0)
            J += mse / 2
            for j in range(n):
                raw[j], bound[j] = g[j] - l2 * w[j], l1
                noise[j] = 4 * EPS * reach * sd[j]
            h = credible(raw, w, bound, noise)
            gap = duality_gap(mse, h, w, l1, l2)
            if not gap > goal * J * (sweeps + steps > 0):  # loosely only after a try
                doubt = _doubt(G, R, order[:size], w, l1, reach)
                if np.isfinite(gap) and doubt <= max(tol, 1e-10) * J:
                    gaps[i] = max(gap, 0.0)
                break
            active, entering = 0, 0
            for j in range(n):
                enters = w[j] == 0 and sd[j] > 0 and abs(h[j]) > l1
                excess[j] = (abs(h[j]) - l1) / sd[j] if enters else 0.0
                active, entering = active + (w[j] != 0), entering + enters

            # Sweep, unless a factor costs less than the sweeps that seem to remain.
            cost = ((active + entering) ** 3 - size**3) / 6 / uses - CHEAP
            price = cost / (n * (active + entering + 20))  # in sweeps
            slow = (
                sweeps > 1 + price / 10
                and gap * min(gap / before, 1.0) ** max(price, 0.0) > tol * J
            )
            if not (wide or steps > 0 or price <= sweeps + 1 or slow):
                sweep(G, g, w, l1, l2)
                sweeps, before = sweeps + 1, gap
                continue
            size = _follow_signs(G, R, order, size, w, l2)
            if size < active:
                _covariances(G, c, w, g)
            elif steps > 0 or active == 0:  # first settle the weights in use
                size = _admit(G, R, order, size, excess, l2)
            size = _newton(R, order, size, g, w, l1, l2)
            _covariances(G, c, w, g)
            steps += 1
        for j in range(n):
            W[i, j] = w[j]


def _doubt(
    G: Array, R: Array, columns: Indices, w: Array, l1: float, reach: float
) -> float:
    """Roughly how far the rounding of G can leave J above its minimum."""
    pivot, factored = 1.0, np.zeros(len(w))
    for k in range(len(columns)):
        pivot = min(pivot, R[k, k] ** 2 / G[columns[k], columns[k]])
        factored[columns[k]] = 1
    for j in range(len(w)):  # if rounding matters to any other column, fear the worst
        if not factored[j] and EPS * reach * np.sqrt(G[j, j]) > 1e-7 * l1:
            pivot = 0.0
    return EPS * reach**2 * 1e4 * EPS / max(pivot, 1e4 * EPS)


def _covariances(G: Array, c: Array, w: Array, g: Array) -> None:
    """Set g = c − Gw, skipping the zeros of w."""
    for j in range(len(w)):
        g[j] = c[j]
    for j in range(len(w)):
        if w[j] != 0:
            subtract(g, w[j], G[j])


def _follow_signs(
    G: Array, R: Array, order: Indices, size: int, w: Array, l2: float
) -> int:
    """Make the factor cover the nonzero weights, and return its new size.

    A weight whose column depends on the others is set to zero; it can come back.
    """
    missing = np.ones(len(w))
    for p in range(size - 1, -1, -1):
        missing[order[p]] = 0
        if w[order[p]] == 0:
            remove(R, order, size, p)
            size -= 1
    for j in range(len(w)):
        if missing[j] and w[j] != 0:
            if extend(G, R, order, size, j, l2) > DEPENDENT:
                size += 1
            else:
                w[j] = 0.0
    return size


def _admit(
    G: Array, R: Array, order: Indices, size: int, excess: Array, l2: float
) -> int:
    """Add the columns that most exceed their bound, and return the factor's size."""
    for k in range(8 + size // 8):
        j = int(excess.argmax())
        if not excess[j] > 0:
            break
        excess[j] = 0.0
        if extend(G, R, order, size, j, l2) > DEPENDENT:
            size += 1
        elif k == 0:  # it can only take another column's place, and enters alone
            return size + 1
    return size


def _newton(
    R: Array, order: Indices, size: int, g: Array, w: Array, l1: float, l2: float
) -> int:
    """Minimise J with the signs fixed, dropping each weight that reaches zero."""
    signs, slope = np.empty(len(w)), np.empty(len(w))
    for j in order[:size]:
        signs[j] = np.sign(w[j] if w[j] != 0 else g[j])
        slope[j] = g[j] - l2 * w[j] - l1 * signs[j]
    while True:
        step = np.empty(size)
        for k in range(size):
            step[k] = slope[order[k]]
        forward(R, step)
        backward(R, step)
        t, blocking = 1.0, -1
        for k in range(size):
            j = order[k]
            if step[k] * signs[j] < 0 and abs(w[j]) <= t * abs(step[k]):
                t, blocking = abs(w[j] / step[k]), k
        for k in range(size):
            w[order[k]] += t * step[k]
            slope[order[k]] *= 1 - t
        if blocking < 0:
            return size
        w[order[blocking]] = 0.0
        remove(R, order, size, blocking)
        size -= 1


_HELPERS = (
    *(soft_threshold, sweep, duality_gap, subtract, forward, backward, remove, extend),
    *(credible, _doubt, _covariances, _follow_signs, _admit, _newton),
)
