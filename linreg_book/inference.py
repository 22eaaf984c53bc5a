"""How sure a least-squares fit is: standard errors, tests and intervals."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import special
from sklearn.utils import check_array

from linreg_book._checks import refuse_hidden_values, refuse_unbounded_values
from linreg_book._tables import TextTable
from linreg_book.diagnostics import cooks_distance, standardized_residuals
from linreg_book.model import Array, as_data, as_matrix
from linreg_book.solvers.blocks import Problem
from linreg_book.solvers.rank import column_norms
from linreg_book.solvers.uncertainty import Uncertainty, length

_COV_TYPES = ("classical", "HC0", "HC1", "HC2", "HC3")


def ols_summary(
    X: ArrayLike,
    y: ArrayLike,
    *,
    names: Sequence[str] | None = None,
    fit_intercept: bool = True,
    cov_type: str = "classical",
) -> "OLSSummary":
    """Fit least squares, with standard errors, tests, intervals and diagnostics.

    Args:
        X: The m × n features, without a column of ones. A flat X is one feature.
        y: The m targets.
        names: The names of X's columns. By default a frame's own, or x1, x2, ….
        fit_intercept: Whether to fit b. If not, b = 0, and R², F and the VIFs
            measure from zero rather than from the means.
        cov_type: "classical" assumes that all errors have one variance. "HC0" to
            "HC3" are the robust sandwich estimates, of which "HC3" is the safest.

    Examples:
        >>> from linreg_book.datasets import load_galton
        >>> from linreg_book.inference import ols_summary
        >>> fit = ols_summary(*load_galton())
        >>> print(fit.coef.round(3), fit.std_error.round(3))
        [23.942  0.646] [2.811 0.041]
    """
    if cov_type not in _COV_TYPES:
        raise ValueError(f"cov_type must be one of {_COV_TYPES}, not {cov_type!r}.")
    columns = _column_names(X)
    X, y = as_data(_numbers(X, "X"), _numbers(y, "y"))
    n = X.shape[1]
    if names is None:
        names = columns or [f"x{j + 1}" for j in range(n)]
    names = [names] if isinstance(names, str) else [str(name) for name in names]
    if len(names) != n:
        raise ValueError(f"X has {n} columns, but there are {len(names)} names.")
    problem = Problem(X, y[:, None], intercept=bool(fit_intercept))
    return OLSSummary(problem, cov_type, names, columns)


def _numbers(values: Any, name: str) -> Array:
    if values is None:
        raise ValueError(f"{name} is None, but must hold numbers.")
    refuse_hidden_values(values, name)
    array = check_array(
        values, dtype=float, ensure_2d=False, ensure_all_finite=False, input_name=name
    )
    refuse_unbounded_values(array, name)
    return array


def _column_names(X: object) -> list[str] | None:
    """The names in a frame or a named series."""
    if hasattr(X, "columns"):
        return [str(name) for name in X.columns]
    name = getattr(X, "name", None)
    return [name] if isinstance(name, str) and name else None


class OLSSummary:
    """What `ols_summary` returns. It prints as a table, in a terminal or a notebook.

    A value that the data leave undefined is NaN, and `notes` says why.

    Attributes:
        names: The name of each coefficient, the intercept first if there is one.
        coef: The coefficients, as `LinearRegression` finds them.
        std_error: Their standard errors.
        covariance: Their covariance matrix.
        t_value: coef / std_error.
        p_value: The two-sided p-values, from Student's t with `df_residual`.
        df_model: The number of independent features.
        df_residual: m − p, where p counts those and the intercept.
        residual_std: s = √(RSS / df_residual).
        r_squared: 1 − RSS/TSS.
        adjusted_r_squared: The same with each sum divided by its degrees of freedom.
        f_value: The F statistic for "every weight is zero"; Wald's, if robust.
        f_p_value: Its p-value.
        fitted: ŷ for each row.
        residuals: y − ŷ.
        leverage: h, the diagonal of the hat matrix.
        standardized_residuals: e / (s·√(1 − h)).
        cooks_distance: How far the fit moves without each row.
        vif: The variance inflation factor of each feature; infinite if redundant.
        notes: Why values are undefined, if any are.

    Examples:
        >>> from linreg_book.inference import ols_summary
        >>> fit = ols_summary([1, 2, 3, 4, 5], [2, 4, 5, 4, 5])
        >>> print(fit.predict([3]), fit.prediction_interval([3]).round(2))
        [4.] [[0.88 7.12]]
    """

    def __init__(
        self,
        problem: Problem,
        cov_type: str,
        names: list[str],
        columns: list[str] | None,
    ) -> None:
        self._fit = fit = Uncertainty(problem, cov_type)
        self._cov_type, self._columns, self._features = cov_type, columns, names
        span, s, df = fit.span, fit.s, fit.df
        terms = slice(1 - problem.intercept, None)
        self.names = ["intercept", *names][terms]
        self.coef = np.append(fit.b, fit.w)[terms]
        self.df_model, self.df_residual = len(fit.explained), df
        self.residual_std, self.residuals, self.leverage = s, fit.e, fit.h
        self.fitted = problem.Y[:, 0] - fit.e

        zero = np.zeros((1, len(names)))  # the intercept is the prediction at x = 0
        known = np.append(span.determined_predictions(zero), span.determined_weights())
        self._known = known[terms]
        G = fit.loadings(np.vstack([span.coordinates(zero), span.inverse[1:]]))[terms]
        self.std_error = np.where(self._known, column_norms(G.T) + 0 * s, np.nan)
        with np.errstate(over="ignore", invalid="ignore"):
            self.covariance = G @ G.T
        unknown = np.isnan(self.std_error)
        self.covariance[unknown] = self.covariance[:, unknown] = np.nan
        self.t_value = self.coef / np.where(self.std_error > 0, self.std_error, np.nan)
        self.p_value = 2 * special.stdtr(df, -np.abs(self.t_value))

        unexplained = (length(fit.e) / fit.total) ** 2 if fit.total else np.nan
        self.r_squared = 1 - unexplained
        ratio = (df + self.df_model) / df if df else np.nan
        self.adjusted_r_squared = 1 - unexplained * ratio
        self.f_value = np.nan
        if self.df_model and df and fit.total:
            self.f_value = fit.wald() / self.df_model if s else np.inf
        self.f_p_value = float(special.fdtrc(self.df_model, df, self.f_value))

        h = np.where(fit.h < 1, fit.h, np.nan)
        self.standardized_residuals = z = standardized_residuals(fit.e, h, s or np.nan)
        self.cooks_distance = cooks_distance(z, h, max(span.rank, 1))
        inflation = (span.lengths * column_norms(span.inverse[1:].T)) ** 2
        self.vif = np.where(known[1:], inflation, np.inf)
        self.notes = self._explain()

    def coef_interval(self, level: float = 0.95) -> Array:
        """A confidence interval (low, high) for each coefficient."""
        return self._interval(self.coef, self.std_error, level)

    def predict(self, X: ArrayLike) -> Array:
        """ŷ for each row of X. A frame's columns are matched by name."""
        return self._rows(X) @ self._fit.w + self._fit.b

    def confidence_interval(self, X: ArrayLike, level: float = 0.95) -> Array:
        """An interval (low, high) for the mean of y at each row of X.

        It is NaN for a row that breaks a relation which held among the columns
        that were fitted, because the data say nothing about such a row.
        """
        return self._interval(self.predict(X), self._mean_error(X), level)

    def prediction_interval(self, X: ArrayLike, level: float = 0.95) -> Array:
        """An interval (low, high) for one new y at each row of X.

        It assumes normal errors of one variance, whatever `cov_type` is.
        """
        error = np.hypot(self._mean_error(X), self.residual_std)
        return self._interval(self.predict(X), error, level)

    def _interval(self, centre: Array, error: Array, level: float) -> Array:
        if not 0 < level < 1:
            raise ValueError(f"level must lie between 0 and 1, like 0.95, not {level}.")
        half = error * special.stdtrit(self.df_residual, (1 + level) / 2)
        return np.column_stack([centre - half, centre + half])

    def _mean_error(self, X: ArrayLike) -> Array:
        X, span = self._rows(X), self._fit.span
        error = column_norms(self._fit.loadings(span.coordinates(X)).T)
        return np.where(span.determined_predictions(X), error, np.nan)

    def _rows(self, X: ArrayLike) -> Array:
        """New data as a table; with several features, a flat X is one row."""
        n, given = len(self._fit.w), _column_names(X)
        rows = _numbers(X if np.ndim(X) else np.ravel(X), "X")
        known = [names for names in (self._columns, self._features) if names]
        if rows.ndim == 1:
            labels = list(X.keys()) if hasattr(X, "keys") and len(rows) == n else []
            if any(set(map(str, labels)) == set(names) for names in known):
                rows, given = rows[None], [str(k) for k in labels]
            elif n > 1:
                rows, given = rows[None], [k for k in labels if isinstance(k, str)]
        rows = as_matrix(rows)
        if given and given != known[0]:
            same = [names for names in known if sorted(set(names)) == sorted(given)]
            if same:
                rows = rows[:, [given.index(name) for name in same[0]]]
            elif self._columns:
                raise ValueError(f"X has columns {given}, not {self._columns}.")
        if rows.shape[1] != n:
            raise ValueError(f"X has {rows.shape[1]} columns, but the fit has {n}.")
        return rows

    def _explain(self) -> list[str]:
        fit, notes = self._fit, []
        if not self._known.all():
            names = ", ".join(np.array(self.names, object)[~self._known])
            notes.append(
                f"The design has rank {fit.span.rank}, not {len(self.coef)}, so the "
                f"data do not determine: {names}. Their coefficients are one choice "
                "of many, and their standard errors are undefined."
            )
        if fit.df == 0:
            notes.append(
                "No degrees of freedom are left to estimate the noise, so standard "
                "errors, tests and intervals are undefined."
            )
        elif fit.s == 0:
            notes.append(
                "The fit is exact up to rounding, so t, p, standardized residuals "
                "and Cook's distances are undefined."
            )
        elif count := np.count_nonzero(fit.h == 1):
            notes.append(
                f"Rows with leverage 1: {count}. Their standardized residuals and "
                "Cook's distances are undefined, as are HC2 and HC3 errors that "
                "depend on them."
            )
        if fit.s > 0 and (self.std_error == 0).any():
            notes.append(
                "A robust standard error is zero, and its t and p are undefined, "
                "where all the rows behind a coefficient are fitted exactly."
            )
        if fit.total == 0:
            notes.append("y is constant, so R² and F are undefined.")
        elif fit.df and np.isnan(self.f_value):
            cause = "the robust covariance is singular or undefined"
            cause = cause if self.df_model else "no feature varies"
            notes.append(f"F is undefined, because {cause}.")
        return notes

    def _table(self) -> TextTable:
        columns = [
            self.names,
            *([_digits(v) for v in values] for values in (self.coef, self.std_error)),
            [_digits(t, ".2f" if abs(t) < 1e6 else ".2e") for t in self.t_value],
            [_probability(p) for p in self.p_value],
            *([_digits(v) for v in ends] for ends in self.coef_interval().T),
        ]
        heading = ["", "coef", "std error", "t", "p", "2.5%", "97.5%"]
        df, p = self.df_residual, _probability(self.f_p_value)
        return TextTable(
            f"Least squares, m = {len(self.fitted)}, {self._cov_type} standard errors",
            [heading, *map(list, zip(*columns, strict=True))],
            [
                f"s = {_digits(self.residual_std)} on {df} degrees of freedom",
                f"R² = {_digits(self.r_squared, '.4f')}, "
                f"adjusted R² = {_digits(self.adjusted_r_squared, '.4f')}",
                f"F({self.df_model}, {df}) = {_digits(self.f_value)}, "
                + (f"p < {p[1:]}" if p[0] == "<" else f"p = {p}"),
            ],
            self.notes,
        )

    def __repr__(self) -> str:
        return self._table().text()

    def _repr_html_(self) -> str:
        return self._table().html()


def _digits(value: float, spec: str | None = None) -> str:
    """Four significant digits, or all before the point where that is short."""
    spec = spec or (".0f" if 999.95 <= abs(value) < 1e9 else "#.4g")
    return "undefined" if np.isnan(value) else format(value + 0.0, spec)


def _probability(p: float) -> str:
    return "<0.0001" if p < 1e-4 else _digits(p, ".4f")
