"""Refuse input that would be computed with, without complaint, but wrongly."""

from collections.abc import Iterable
from typing import Any

import numpy as np


def refuse_hidden_values(values: Any, name: str) -> None:
    """Raise a ValueError for dates, durations and masked entries."""
    types = getattr(values, "dtypes", getattr(values, "dtype", None))
    each = types if isinstance(types, Iterable) else [types]
    if any(getattr(t, "kind", "") in ("M", "m") for t in each):
        # As floats they would be in a hidden unit, and a missing one would be −9e18.
        raise ValueError(f"{name} holds dates or durations; convert them to numbers.")
    if np.ma.is_masked(values):
        raise ValueError(f"{name} has masked values; drop their rows first.")


def refuse_unbounded_values(table: Any, name: str) -> None:
    """Raise a ValueError for NaN, infinity, and numbers whose sums could overflow."""
    values = table if isinstance(table, np.ndarray) else table.data  # if sparse
    axes = list(range(values.ndim))
    if np.isfinite(np.einsum(values, axes, values, axes, [])):
        return
    from sklearn.utils import assert_all_finite

    with np.errstate(invalid="ignore"):
        assert_all_finite(table, input_name=name)
    limit = np.finfo(float).max / 4 / max(table.shape)
    if np.abs(values).max() > limit:
        raise ValueError(f"{name} has values above {limit:.1e} in size; rescale it.")
