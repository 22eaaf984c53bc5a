"""The contract that every estimator keeps."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.exceptions import DataConversionWarning, NotFittedError
from sklearn.utils import get_tags
from sklearn.utils.estimator_checks import check_estimator

import linreg_book
from linreg_book.datasets import load_stackloss

X, y, NAMES = load_stackloss()


@pytest.fixture(params=linreg_book.__all__)
def model(request):
    model = getattr(linreg_book, request.param)()
    if "random_state" in model.get_params():
        model.set_params(random_state=0)
    return model


def spoiled(array, value):
    array = array.astype(type(value) if isinstance(value, float) else object)
    array.flat[3] = value
    return array


def test_scikit_learn_checks(model):
    results = check_estimator(model, on_skip=None)
    skipped = {r["check_name"] for r in results if r["status"] != "passed"}
    assert skipped <= {"check_array_api_input"}


@pytest.mark.parametrize(
    "retype",
    [
        np.ndarray.tolist,
        np.asfortranarray,
        lambda a: a.astype(int),
        lambda a: a.astype(np.uint8),
        lambda a: a.astype(np.float32),
        lambda a: a.astype(object),
        lambda a: pd.DataFrame(a, columns=NAMES) if a.ndim == 2 else pd.Series(a),
    ],
    ids=["list", "fortran", "int", "uint8", "float32", "object", "pandas"],
)
def test_any_ordinary_type_gives_the_same_fit(model, retype):
    expected = model.fit(X, y).predict(X)
    actual = model.fit(retype(X), retype(y)).predict(retype(X))
    assert_allclose(actual, expected, rtol=1e-9)


def test_y_as_a_column_gives_the_same_fit(model):
    expected = model.fit(X, y).predict(X)
    if get_tags(model).target_tags.multi_output:
        model.fit(X, y[:, None])
    else:
        with pytest.warns(DataConversionWarning):
            model.fit(X, y[:, None])
    assert_allclose(model.predict(X).ravel(), expected)


def test_inputs_are_left_unchanged(model):
    X_copy, y_copy = X.copy(), y.copy()
    model.fit(X_copy, y_copy).predict(X_copy)
    assert_array_equal(X_copy, X)
    assert_array_equal(y_copy, y)


@pytest.mark.parametrize(
    ("bad_X", "bad_y", "cause"),
    [
        (spoiled(X, np.nan), y, "X contains NaN"),
        (spoiled(X, None), y, "X contains NaN"),
        (X, spoiled(y, np.nan), "y contains NaN"),
        (spoiled(X, np.inf), y, "X contains infinity"),
        (X, spoiled(y, -np.inf), "y contains infinity"),
        (X * 1e306, y, "X has values above"),
        (X, y * 1e306, "y has values above"),
        (X[:0], y[:0], "0 sample"),
        ([], [], "0 sample"),
        (X.astype(int).astype("datetime64[D]"), y, "X holds dates"),
        (X, np.ma.masked_greater(y, 40), "y has masked values"),
        (X[:, :2], y[1:], r"inconsistent numbers of samples: \[21, 20\]"),
        (spoiled(X, "high"), y, "string to float: 'high'"),
        (X, spoiled(y, "high"), "string to float: 'high'"),
    ],
)
def test_bad_input_names_its_cause_and_changes_nothing(model, bad_X, bad_y, cause):
    with pytest.raises(ValueError, match=cause):
        model.fit(bad_X, bad_y)
    with pytest.raises(NotFittedError):
        model.predict(X)
    expected = model.fit(X, y).predict(X)
    with pytest.raises(ValueError, match=cause):
        model.fit(bad_X, bad_y)
    assert_array_equal(model.predict(X), expected)


def test_algorithms_load_numpy_alone():
    code = """
import importlib, pkgutil, sys, linreg_book
for module in pkgutil.iter_modules(linreg_book.__path__):
    if module.name not in ("plots", "inference"):
        importlib.import_module("linreg_book." + module.name)
print(sorted({"sklearn", "scipy", "matplotlib", "numba"} & set(sys.modules)))
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[]\n"


@pytest.mark.parametrize(("value", "cause"), [(np.nan, "NaN"), (np.inf, "infinity")])
@pytest.mark.parametrize("constant", [False, True])
def test_predict_refuses_what_is_not_finite(model, value, cause, constant):
    model.fit(X * [not constant, 1, 1], y)  # a constant column gets a weight of zero
    with pytest.raises(ValueError, match=f"X contains {cause}"):
        model.predict(spoiled(X, value))
