"""Independent truths: published tables in LINREG_BOOK_DATA, and exact fractions."""

import os
import re
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest

NIST_DEGREES = {"Norris": 1, "Pontius": 2, "NoInt1": 1, "NoInt2": 1, "Filip": 10}
NIST_DEGREES |= {"Longley": 1} | {f"Wampler{k}": 5 for k in range(1, 6)}


def reference_file(name):
    """The path of a reference file. Skips the test if no folder of them is named."""
    folder = os.environ.get("LINREG_BOOK_DATA")
    # The lab's readers set the variable too, for a folder with California alone.
    held = {file.stem for file in Path(folder).glob("[!.]*")} if folder else set()
    lab_only = held == {"cal_housing"} and name != "cal_housing.data"
    if not folder or lab_only:
        pytest.skip(f"needs {name}: set LINREG_BOOK_DATA to the reference data folder")
    return Path(folder) / name


class Nist(NamedTuple):
    X: np.ndarray
    y: np.ndarray
    intercept: bool
    theta: np.ndarray  # certified, intercept first where there is one
    std_error: np.ndarray


def load_nist(name):
    lines = reference_file(f"nist/{name}.dat").read_text().splitlines()
    rows = [line.split()[1:] for line in lines[:60] if re.match(r"\s+B\d+\s", line)]
    data = np.loadtxt(lines[60:])
    X = np.hstack([data[:, 1:] ** k for k in range(1, NIST_DEGREES[name] + 1)])
    return Nist(X, data[:, 0], "NoInt" not in name, *np.array(rows, float).T)


def correct_digits(estimate, truth):
    """The smallest −log10(relative error) over the entries, capped at 15."""
    error = np.max(np.abs(np.subtract(estimate, truth)) / np.abs(truth))
    return -np.log10(max(error, 1e-15))


def exact_least_squares(A, y, weights=None):
    """Solve the normal equation in rational arithmetic, and round once."""
    exact = np.vectorize(Fraction, otypes=[object])
    B = exact(np.column_stack([A, y]).astype(float))
    M = B[:, :-1].T @ (B if weights is None else B * exact(weights)[:, None])
    for j in range(len(M)):
        M[j] = M[j] / M[j, j]
        for i in set(range(len(M))) - {j}:
            M[i] = M[i] - M[i, j] * M[j]
    return M[:, -1].astype(float)
