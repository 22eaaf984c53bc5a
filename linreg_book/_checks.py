"""Refuse input that would turn into floats without complaint, but wrongly."""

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
