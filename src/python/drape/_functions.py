"""NumPy's other functions, written with its ufuncs. Each is called with at least one tracer."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np


def _trace_of(*values: Any) -> Any:
    return next(value.trace for value in values if hasattr(value, "is_truth"))


def _where(condition: Any, a: Any, b: Any) -> Any:
    trace = _trace_of(condition, a, b)
    is_truth = trace.lift(a).is_truth and trace.lift(b).is_truth
    return trace.record("where({0}, {1}, {2})", condition, a, b, is_truth=is_truth)


def _select(condlist: Sequence[Any], choicelist: Sequence[Any], default: Any = 0) -> Any:
    pairs = reversed(list(zip(condlist, choicelist, strict=True)))
    return functools.reduce(lambda rest, pair: np.where(pair[0], pair[1], rest), pairs, default)


def _piecewise(x: Any, condlist: Any, funclist: Any, *arguments: Any, **options: Any) -> Any:
    if len(funclist) == len(condlist) + 1:
        condlist = [*condlist, ~functools.reduce(np.logical_or, condlist)]
    result = np.zeros_like(x)
    for where, piece in zip(condlist, funclist, strict=True):
        result[where] = piece(x[where], *arguments, **options) if callable(piece) else piece
    return result


def _full_like(a: Any, fill_value: Any, dtype: Any = None) -> Any:
    if np.dtype(dtype) != np.float64 or (a.is_truth and dtype is None):
        raise TypeError("only doubles hold whatever is assigned later")
    # A sum learns its rows from the columns in its term.
    return a.trace.record("where({0}, {1}, {1})" if a.rows > 1 else "{1}", a, fill_value)


def _dot(a: Any, b: Any) -> Any:
    trace = _trace_of(a, b)
    a, b = trace.lift(a), trace.lift(b)
    if len(a.columns) != 1 or a.columns != b.columns:
        trace.refuse("it takes a dot product of what are not two columns of one length")
    return (a * b).any() if a.is_truth and b.is_truth else (a * b).total()


def _clip(a: Any, a_min: Any = None, a_max: Any = None, *, min: Any = None, max: Any = None) -> Any:
    a_min, a_max = min if a_min is None else a_min, max if a_max is None else a_max
    raised = a.copy() if a_min is None else np.maximum(a, a_min)
    return raised if a_max is None else np.minimum(raised, a_max)


def _interp(x: Any, xp: Any, fp: Any, left: Any = None, right: Any = None) -> Any:
    from ._table import Table

    xp, fp = np.asarray(xp), np.asarray(fp)
    if xp[0] > xp[-1]:
        raise TypeError("np.interp needs rising points")
    inside = np.where(x > xp[-1], fp[-1] if right is None else right, Table(xp, fp)(x))
    return np.where(x < xp[0], fp[0] if left is None else left, inside)


FUNCTIONS: dict[str, Callable[..., Any]] = {
    "where": _where,
    "select": _select,
    "piecewise": _piecewise,
    "clip": _clip,
    "interp": _interp,
    "sum": lambda a, axis=None: a.total(axis),
    "mean": lambda a, axis=None: a.total(axis) / a.rows,
    "prod": lambda a, axis=None: np.exp(np.log(a).total(axis)),
    "all": lambda a, axis=None: np.logical_not(a).total(axis) < 0.5,
    "any": lambda a, axis=None: (a != 0).total(axis) > 0.5,
    "dot": _dot,
    "inner": _dot,
    "norm": lambda x: np.sqrt((abs(x) ** 2).total()),
    "stack": lambda arrays: np.array(arrays),
    "polyval": lambda p, x: functools.reduce(lambda total, c: total * x + c, p),
    "sinc": lambda x: x.trace.record("where({0}, sin(pi*{0}) / (pi*{0}), 1)", x),
    "real": lambda val: val.real,
    "imag": lambda val: val.imag,
    "angle": lambda z: z.trace.record("arg({0})", z),
    "full_like": _full_like,
    "ones_like": lambda a, dtype=None: _full_like(a, 1, dtype),
    "zeros_like": lambda a, dtype=None: _full_like(a, 0, dtype),
    "empty_like": lambda a, dtype=None: _full_like(a, np.nan, dtype),
    "copy": lambda a: a.copy(),
    "atleast_1d": lambda a: a,
}
