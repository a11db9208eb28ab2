"""Records what a NumPy function does to its arguments, as the text of a formula."""

import math
import numbers as kinds
from collections.abc import Callable, Sequence
from typing import Any, NoReturn

import numpy as np

from ._arrays import Numbers
from ._errors import TraceError
from ._operations import FUNCTIONS, ON_TRUTHS, TRUTHS, UFUNCS


class Trace:
    """The steps of a formula, with the data and the tables that they use."""

    def __init__(self) -> None:
        self.steps: list[str] = []
        self.data: dict[str, Numbers] = {}
        self.tables: dict[str, Any] = {}
        # Kept, as the function may catch it and go on with another answer.
        self.error: TraceError | None = None

    def refuse(self, cause: str) -> NoReturn:
        self.error = self.error or TraceError(cause)
        raise self.error

    def record(self, template: str, *operands: Any, is_truth: bool = False) -> "Tracer":
        """`template` has a place for each operand, as in "{0} + {1}"."""
        values = [self.lift(operand) for operand in operands]
        name = f"step__{len(self.steps)}"
        self.steps.append(f"{name} = {template.format(*(value.text for value in values))};")
        return Tracer(self, name, max((value.rows for value in values), default=0), is_truth)

    def lift(self, value: Any) -> "Tracer":
        """A number, or a column of data, as a part of this formula."""
        if isinstance(value, Tracer):
            if value.trace is not self:
                self.refuse("it uses a value that it kept from an earlier call")
            return value
        array = np.asarray(value)
        if array.dtype.kind == "O" and isinstance(value, kinds.Real):
            array = array.astype(float)
        if array.dtype.kind not in "biufc" or np.ma.is_masked(value) or array.squeeze().ndim > 1:
            self.refuse(f"it uses a {type(value).__name__} that is no number or column of numbers")
        if array.dtype.kind == "c":
            return self.record("{0} + {1}*1i", array.real, array.imag)
        is_truth = array.dtype.kind == "b"
        if array.size == 1:
            number = float(array.item())
            return Tracer(self, "(0/0)" if math.isnan(number) else f"({number!r})", 0, is_truth)
        name = f"data__{len(self.data)}"
        self.data[name] = array.astype(float).ravel()
        return Tracer(self, name, array.size, is_truth)

    def formula(self, result: Any) -> str:
        value = self.lift(result)
        if self.error:
            raise self.error
        if value.rows:
            self.refuse(f"it returns {value.rows} values for one point; add them up with np.sum")
        return " ".join([*self.steps, value.text])


def _operator(ufunc: str, *, is_reflected: bool = False) -> Callable[..., "Tracer"]:
    def method(self: "Tracer", *other: Any) -> "Tracer":
        return self.apply(ufunc, (*other, self) if is_reflected else (self, *other))

    return method


def _method(function: str) -> Callable[..., Any]:
    return lambda self, *arguments, **options: FUNCTIONS[function](self, *arguments, **options)


def _refusing(cause: str) -> Callable[..., Any]:
    return lambda self, *arguments, **options: self.trace.refuse(cause)


class Tracer:
    """Stands for a number that depends on the variables, or for one in each row of some data."""

    __slots__ = ("is_truth", "rows", "text", "trace")
    # Above pandas' own, so that a Series leaves arithmetic to this.
    __pandas_priority__ = 10_000

    def __init__(self, trace: Trace, text: str, rows: int = 0, is_truth: bool = False) -> None:
        self.trace = trace
        self.text = text
        self.rows = rows
        self.is_truth = is_truth

    def apply(self, ufunc: str, operands: Sequence[Any]) -> "Tracer":
        values = [self.trace.lift(operand) for operand in operands]
        if all(value.is_truth for value in values) and ufunc in ON_TRUTHS:
            ufunc = ON_TRUTHS[ufunc]
        if ufunc == "bitwise_xor":
            self.trace.refuse("it uses ^, which in Python is no power; write **")
        if ufunc not in UFUNCS:
            self.trace.refuse(f"it calls {ufunc}, for which drape has no bounds")
        return self.trace.record(UFUNCS[ufunc], *values, is_truth=ufunc in TRUTHS)

    def total(self, axis: int | None = None) -> "Tracer":
        if not self.rows or axis not in (None, -1, 0, 1):
            self.trace.refuse("it reduces over its argument, but a density takes each point alone")
        return Tracer(self.trace, self.trace.record("sum({0})", self).text)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *operands: Any, **options: Any) -> Any:
        if method != "__call__" or options:
            self.trace.refuse(f"it uses {ufunc.__name__} with {', '.join(options) or method}")
        return self.apply(ufunc.__name__, operands)

    def __array_function__(self, function: Any, types: Any, arguments: Any, options: Any) -> Any:
        name = function.__name__
        if name not in FUNCTIONS:
            self.trace.refuse(f"it calls np.{name}, for which drape has no bounds")
        try:
            return FUNCTIONS[name](*map(self._lifted, arguments[:1]), *arguments[1:], **options)
        except TypeError:
            self.trace.refuse(f"it calls np.{name} with arguments that drape does not follow")

    def _lifted(self, first: Any) -> Any:
        is_plain = isinstance(first, kinds.Number | np.generic)
        return self.trace.lift(first) if is_plain else first

    def __getitem__(self, index: Any) -> "Tracer":
        """Takes only new axes, as in x[:, None]."""
        parts = index if isinstance(index, tuple) else (index,)
        if not all(
            part is None or part is ... or (type(part) is slice and part == slice(None))
            for part in parts
        ):
            self.trace.refuse(
                "it indexes its argument; take one argument for each variable, "
                "and choose values with np.where"
            )
        return self

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        self.trace.refuse(f"it asks its argument for .{name}, but a density takes each point alone")

    @property
    def real(self) -> "Tracer":
        return self.trace.record("re({0})", self)

    @property
    def imag(self) -> "Tracer":
        return self.trace.record("im({0})", self)

    def astype(self, dtype: Any) -> "Tracer":
        if np.dtype(dtype) != np.float64 and not (self.is_truth and np.dtype(dtype).kind in "if"):
            self.trace.refuse(f"it converts to {np.dtype(dtype)}; to round, use np.floor")
        return Tracer(self.trace, self.text, self.rows)

    sum, mean, prod, clip = map(_method, ("sum", "mean", "prod", "clip"))
    conj = conjugate = _operator("conjugate")
    __bool__ = _refusing(
        "it branches on its argument, with if, and, or, min, max or a < x < b.\n"
        "Write np.where(condition, a, b), &, |, np.minimum or np.maximum"
    )
    __float__ = __int__ = __index__ = __complex__ = _refusing(
        "it needs its argument as a plain number, as math.exp does; use np.exp and its kin"
    )
    __array__ = __len__ = __iter__ = __setitem__ = _refusing(
        "it needs its argument as an array, as np.asarray, scipy.stats and x[mask] = 0 do.\n"
        "Write the density out with NumPy's functions and np.where, one argument for each variable"
    )
    __hash__ = _refusing("it uses its argument as a key, as a cache does")


for _name, _ufunc in {
    **dict(add="add", sub="subtract", mul="multiply", truediv="divide", pow="power"),
    **dict(floordiv="floor_divide", mod="remainder", xor="bitwise_xor"),
    **{"and": "bitwise_and", "or": "bitwise_or"},
}.items():
    setattr(Tracer, f"__{_name}__", _operator(_ufunc))
    setattr(Tracer, f"__r{_name}__", _operator(_ufunc, is_reflected=True))
for _name, _ufunc in {
    **dict(lt="less", le="less_equal", gt="greater", ge="greater_equal", eq="equal"),
    **dict(ne="not_equal", neg="negative", pos="positive", abs="absolute", invert="invert"),
}.items():
    setattr(Tracer, f"__{_name}__", _operator(_ufunc))


def call_table(table: Any, point: Sequence[Any]) -> Tracer:
    trace = next(x.trace for x in point if isinstance(x, Tracer))
    known = (name for name, other in trace.tables.items() if other is table)
    name = next(known, f"table__{len(trace.tables)}")
    trace.tables[name] = table
    return trace.record(f"{name}({', '.join('{}' for _ in point)})", *point)
