"""NumPy's and SciPy's functions in the language of formulas."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

_SAME_NAME = "exp expm1 log log1p log10 sqrt floor sin cos tan sinh cosh tanh erf erfc gamma"

# Each gives 0 or 1, and counts as a boolean.
TRUTHS = {
    "less": "{0} < {1}",
    "less_equal": "{0} <= {1}",
    "greater": "{0} > {1}",
    "greater_equal": "{0} >= {1}",
    "equal": "{0} <= {1} <= {0}",
    "not_equal": "{0} < {1} or {0} > {1}",
    "logical_and": "{0} and {1}",
    "logical_or": "{0} or {1}",
    "logical_not": "where({0}, 0, 1)",
    "logical_xor": "where({0}, where({1}, 0, 1), where({1}, 1, 0))",
}

# What these come to when all their operands are booleans.
ON_TRUTHS = {
    "add": "logical_or",
    "multiply": "logical_and",
    "bitwise_or": "logical_or",
    "bitwise_and": "logical_and",
    "bitwise_xor": "logical_xor",
    "invert": "logical_not",
}

UFUNCS = {
    **{name: name + "({0})" for name in _SAME_NAME.split()},
    **TRUTHS,
    "add": "{0} + {1}",
    "subtract": "{0} - {1}",
    "multiply": "{0} * {1}",
    "divide": "{0} / {1}",
    "power": "{0} ^ {1}",
    "float_power": "{0} ^ {1}",
    "floor_divide": "floor({0} / {1})",
    "remainder": "{0} - {1} * floor({0} / {1})",
    "negative": "-{0}",
    "positive": "{0}",
    "absolute": "abs({0})",
    "fabs": "abs({0})",
    "conjugate": "conj({0})",
    "sign": "({0} > 0) - ({0} < 0)",
    "heaviside": "where({0} < 0, 0, where({0} > 0, 1, {1}))",
    "ceil": "-floor(-{0})",
    "square": "{0}^2",
    "reciprocal": "1 / {0}",
    "cbrt": "where({0} < 0, -1, 1) * abs({0})^(1/3)",
    "hypot": "sqrt({0}^2 + {1}^2)",
    "exp2": "2^{0}",
    "log2": "log({0}) / log(2)",
    "logaddexp": "log(exp({0}) + exp({1}))",
    "minimum": "min({0}, {1})",
    "maximum": "max({0}, {1})",
    "arcsin": "asin({0})",
    "arccos": "acos({0})",
    "arctan": "atan({0})",
    "arctan2": "atan2({0}, {1})",
    "arcsinh": "where({0} < 0, -1, 1) * log1p(abs({0}) * (1 + abs({0}) / (1 + sqrt(1 + {0}^2))))",
    "arccosh": "log({0} + sqrt({0} - 1) * sqrt({0} + 1))",
    "arctanh": "(log1p({0}) - log1p(-{0})) / 2",
    "deg2rad": "{0} * (pi/180)",
    "radians": "{0} * (pi/180)",
    "rad2deg": "{0} * (180/pi)",
    "degrees": "{0} * (180/pi)",
    # From scipy.special.
    "gammaln": "lgamma({0})",
    "rgamma": "1 / gamma({0})",
    "beta": "gamma({0}) * gamma({1}) / gamma({0} + {1})",
    "betaln": "lgamma({0}) + lgamma({1}) - lgamma({0} + {1})",
    "binom": "gamma({0} + 1) / gamma({1} + 1) / gamma({0} - {1} + 1)",
    "expit": "1 / (1 + exp(-{0}))",
    "log_expit": "-log1p(exp(-{0}))",
    "logit": "log({0}) - log1p(-{0})",
    "ndtr": "erfc(-{0} / sqrt(2)) / 2",
    "log_ndtr": "log(erfc(-{0} / sqrt(2)) / 2)",
    "erfcx": "exp({0}^2) * erfc({0})",
    "xlogy": "where({0}, {0} * log({1}), 0)",
    "xlog1py": "where({0}, {0} * log1p({1}), 0)",
}


def _where(condition: Any, a: Any, b: Any) -> Any:
    trace = next(value.trace for value in (condition, a, b) if hasattr(value, "is_truth"))
    is_truth = trace.lift(a).is_truth and trace.lift(b).is_truth
    return trace.record("where({0}, {1}, {2})", condition, a, b, is_truth=is_truth)


def _select(condlist: Sequence[Any], choicelist: Sequence[Any], default: Any = 0) -> Any:
    pairs = reversed(list(zip(condlist, choicelist, strict=True)))
    return functools.reduce(lambda rest, pair: np.where(pair[0], pair[1], rest), pairs, default)


def _clip(a: Any, a_min: Any = None, a_max: Any = None) -> Any:
    raised = a if a_min is None else np.maximum(a, a_min)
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
    "clip": _clip,
    "interp": _interp,
    "sum": lambda a, axis=None: a.total(axis),
    "mean": lambda a, axis=None: a.total(axis) / a.rows,
    "prod": lambda a, axis=None: np.exp(np.log(a).total(axis)),
    "polyval": lambda p, x: functools.reduce(lambda total, c: total * x + c, p),
    "sinc": lambda x: x.trace.record("where({0}, sin(pi*{0}) / (pi*{0}), 1)", x),
    "real": lambda val: val.real,
    "imag": lambda val: val.imag,
    "angle": lambda z: z.trace.record("arg({0})", z),
    "ones_like": lambda a: 1.0,
    "zeros_like": lambda a: 0.0,
    "full_like": lambda a, fill_value: fill_value,
    "atleast_1d": lambda a: a,
}
