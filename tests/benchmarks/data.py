"""Seeded inputs, of mean 0 and variance 1 as the peers' descents need, or offset."""

from functools import lru_cache
from typing import Any

import numpy as np

# An array of any type and order, a frame or a series.
Table = Any

FORMS = ("plain", "fortran", "float32", "frame", "correlated", "offset", "tenfold")


def draw(m: int, n: int, rho: float = 0.5, seed: int = 2027) -> tuple[Table, Table]:
    """Neighbouring columns have correlation rho. At most 20 explain 90% of y."""
    rng = np.random.default_rng(seed)
    columns = rng.normal(size=(n, m))
    for j in range(1, n):
        columns[j] = rho * columns[j - 1] + np.sqrt(1 - rho**2) * columns[j]
    k = min(n, 20)
    signal = rng.normal(size=k) @ columns[rng.choice(n, k, replace=False)]
    y = 1 + np.sqrt(0.9) * signal / signal.std() + np.sqrt(0.1) * rng.normal(size=m)
    return np.ascontiguousarray(columns.T), y


@lru_cache(maxsize=1)
def make_data(m: int, n: int, form: str) -> tuple[Table, Table]:
    """X and y in one of the `FORMS`."""
    rho = 0.99 if form == "correlated" else 0.5
    X, y = draw(10 * m if form == "tenfold" else m, n, rho)
    if form == "offset":
        return X + 5, y
    if form == "fortran":
        return np.asfortranarray(X), y
    if form == "float32":
        return X.astype(np.float32), y.astype(np.float32)
    if form == "frame":
        import pandas as pd

        return pd.DataFrame(X).add_prefix("x"), pd.Series(y)
    return X, y
