"""The elastic net on many columns, without their n × n Gram matrix.

Most weights are zero, so a small working set of columns is solved exactly, and one
product with X shows whether any other column should enter. When a ridge term keeps
far more weights than there are rows, the m residuals become the unknowns instead.
"""

import numpy as np

from linreg_book.features import Mask
from linreg_book.model import Array
from linreg_book.solvers.lasso.dual import descend_dual
from linreg_book.solvers.lasso.gram import descend
from linreg_book.solvers.lasso.working_set import WorkingSet
from linreg_book.solvers.rank import EPS

# Up to this many λ, the last at least half the first, share one check against X.
BATCH = 10


def descend_wide(
    held: WorkingSet, lams: Array, needed: Mask, r: float, tol: float
) -> tuple[Array, Array]:
    """`descend` for falling λ, from w = 0.

    A λ that is not `needed` only leads up to the next, and is solved roughly.
    """
    (m, n), y = held.X.shape, held.y
    W, gaps = np.zeros((len(lams), n)), np.full(len(lams), np.nan)
    w, score, e = np.zeros(n), np.abs(held.c), y
    i, entering, retries = 0, 0, 0
    while i < len(lams):
        active = int(np.count_nonzero(w))
        if r < 1 and active > 1.5 * m:
            fits = descend_dual(held.gather(np.arange(n)), y, e, lams[i:], r, tol)
            W[i:], gaps[i:] = zip(*fits, strict=True)
            break
        count = max(1, int((lams[i : i + BATCH] > 0.51 * lams[i]).sum()))
        batch = lams[i : i + count]
        score[w != 0] = np.inf
        size = active + max(48, active // 4 + min(entering, active))
        if r < 1:
            size = min(size, 2 * m + 48)
        if m >= n:  # a pass over tall data costs more than extra columns do
            size = max(size, int((score > r * batch[-1]).sum()) + 8)
        if retries > 2:  # growing is sure to end, whereas exchanging might not
            score[held.columns] = np.inf
            size = max(size, len(held.columns) + min(entering, len(held.columns)))
        held.select(score, size)
        columns = held.columns
        accuracy = tol if needed[i : i + count].any() else max(tol, 1e-3)
        V, found = descend(
            held.G, held.Zy, y @ y, w[columns], batch, r, accuracy, m < n
        )
        E, g = held.check(V)
        scores = np.abs(g)
        outside = scores > r * batch[:, None] * (1 + 1e-13)
        outside[:, columns] = False
        failed = outside.any(axis=1) & needed[i : i + count] & ~np.isnan(found)
        others = np.flatnonzero(outside.any(axis=0))
        if failed.any() and len(others) <= 64:  # they may exceed λr by rounding alone
            reach = np.sqrt(y @ y) + np.abs(V) @ np.sqrt(held.G.diagonal())
            noise = (
                4 * EPS * np.outer(reach, np.linalg.norm(held.gather(others), axis=1))
            )
            failed &= (scores[:, others] - r * batch[:, None] > noise).any(axis=1)
        done = int(failed.argmax()) if failed.any() else count
        W[i : i + done, columns], gaps[i : i + done] = V[:done], found[:done]
        last = min(done, count - 1)
        w = np.zeros(n)
        w[columns], e = np.nan_to_num(V[last], posinf=0, neginf=0), E[last]
        score = (scores[last:] / batch[last:, None] * batch[-1]).max(axis=0)
        entering = int(outside[last:].any(axis=0).sum())
        i, retries = i + done, 0 if done else retries + 1
    return W, gaps
