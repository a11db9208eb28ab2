"""From the arguments of `Sampler` to a recipe: plain values that set-up, and a pickle, can hold."""

import inspect
import math
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from . import _core, _symbolic
from ._arrays import Numbers, numbers
from ._errors import Refusal, TraceError
from ._table import Table
from ._tracer import Trace, Tracer

End = float | str | None
Domain = tuple[End, End] | Sequence[tuple[End, End]] | Mapping[Any, tuple[End, End]]
Recipe = dict[str, Any]

WAYS_OUT = (
    "Or give a proposal and a bound, or log_concave=True: the function is then called as it is, "
    "on arrays, but nothing is proved."
)


def _ends(pair: Any) -> tuple[str, str]:
    if isinstance(pair, str) or not hasattr(pair, "__len__") or len(pair) != 2:
        raise Refusal(f"the domain of a variable is a pair (low, high), not {pair!r}")

    def text(end: Any, endless: str) -> str:
        if _symbolic.is_symbolic(end):
            trace = Trace()
            return trace.formula(_symbolic.record(end, trace))
        return endless if end is None else end if isinstance(end, str) else repr(float(end))

    return text(pair[0], "-inf"), text(pair[1], "inf")


def _arguments(function: Callable[..., Any]) -> list[str]:
    """The names of those that have no default."""
    if isinstance(function, np.ufunc):
        return list("xyzw"[: function.nin])
    try:
        arguments = inspect.signature(function).parameters.values()
    except ValueError:
        return []
    kinds = (inspect.Parameter.POSITIONAL_ONLY, inspect.Parameter.POSITIONAL_OR_KEYWORD)
    return [one.name for one in arguments if one.default is one.empty and one.kind in kinds]


def _own_names(density: Any, taken: set[str]) -> list[str]:
    """What the density itself calls its variables; nothing if it does not say."""
    if isinstance(density, Table):
        return list("xyzw"[: len(density.support)])
    if _symbolic.is_symbolic(density):
        names = sorted({symbol.name for symbol in density.free_symbols} - taken)
        return names if len(names) == 1 else []
    return [] if isinstance(density, str) else [n for n in _arguments(density) if n not in taken]


def domains_of(density: Any, domain: Any, taken: set[str]) -> list[tuple[str, str, str]]:
    """A name and two ends for each variable. `taken` are the names of other things."""
    names = _own_names(density, taken)
    if isinstance(domain, Mapping):
        pairs = {str(name): pair for name, pair in domain.items()}
        if set(pairs) < set(names):
            pairs = dict.fromkeys(names, (None, None)) | pairs
        return [(name, *_ends(pair)) for name, pair in pairs.items()]
    if domain is None:
        listed: Any = [(None, None)] * max(len(names), 1)
    else:
        is_list = isinstance(domain, Sequence | np.ndarray) and len(domain) and np.ndim(domain[0])
        listed = list(domain) if is_list else (domain,)
    if not names and len(listed) == 1:
        names = ["x"]
    if not names and callable(density) and not _symbolic.is_symbolic(density):
        names = [f"x{i + 1}" for i in range(len(listed))]
    if len(names) != len(listed):
        found = f"the density takes {', '.join(names)}" if names else "the variables need names"
        raise Refusal(
            f"domain has {len(listed)} pairs, but {found}; write domain={{'x': (low, high), ...}}"
        )
    return [(name, *_ends(pair)) for name, pair in zip(names, listed, strict=True)]


class Call:
    """Calls a function with its arguments by name, or else with the variables in order."""

    def __init__(self, function: Callable[..., Any], recipe: Recipe) -> None:
        self.function = function
        self.variables = [name for name, *_ in recipe["domains"]]
        self.parameters = [name for name, *_ in recipe["parameters"]]
        self.fixed = recipe["constants"] | recipe["data"] | recipe["tables"]
        self.order = _arguments(function)

    def __call__(self, values: Sequence[Any]) -> Any:
        named = dict(zip(self.variables + self.parameters, values, strict=True)) | self.fixed
        order = self.order if set(self.variables) <= set(self.order) else self.variables
        if missing := [name for name in order if name not in named]:
            raise Refusal(
                f"nothing gives the argument {missing[0]}; "
                "name it in domain, parameters or constants"
            )
        positional = [named.pop(name) for name in order]
        return self.function(*positional, **named)

    def on_rows(self, rows: Numbers) -> Numbers:
        """For the core, which reads exactly one value for each row."""
        with np.errstate(all="ignore"):
            values = numbers(self(list(rows.T)), "the function's result")
        if values.shape != rows.shape[:1]:
            raise Refusal(
                f"the function gave the shape {values.shape} for {len(rows)} points.\n"
                "It must give a value for each; np.vectorize makes it do so."
            )
        return values


def _spelt(name: str, number: int) -> str:
    """Python allows names that a formula does not."""
    is_plain = re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII) and name not in ("pi", "inf")
    return name if is_plain else f"argument__{number}"


def traced(call: Call, recipe: Recipe) -> Recipe:
    """The recipe with the function's formula. Raises `TraceError` if it has none."""
    trace = Trace()
    names = {name: _spelt(name, i) for i, name in enumerate(call.variables + call.parameters)}
    try:
        with np.errstate(all="ignore"):
            result = call([Tracer(trace, name) for name in names.values()])
    except Refusal:
        raise
    except Exception as error:
        raise trace.error or TraceError(f"it raises {error!r} when called with a symbol") from error
    return recipe | {
        "formula": trace.formula(result),
        "domains": [(names[name], *ends) for name, *ends in recipe["domains"]],
        "parameters": [(names[name], *ends) for name, *ends in recipe["parameters"]],
        "data": trace.data,
        "tables": trace.tables,
    }


def require_same_values(call: Call, core: _core.Recipe, points: Numbers, is_log: bool) -> None:
    """A function may tell a symbol from a number, change an argument in place, or be random."""
    for point in points:
        try:
            with np.errstate(all="ignore"):
                own = float(np.real(np.asarray(call([np.array([x]) for x in point])).item()))
        except Exception as error:
            raise TraceError(f"it raises {error!r} when called with arrays") from error
        recorded = core.value_at(point.tolist())
        # Near the limits of doubles the two may round, or overflow, apart.
        is_plain = all(math.isfinite(v) and (is_log or not 0 < v < 1e-290) for v in (own, recorded))
        scale = 1 + 1e-6 * abs(own) if is_log else max(abs(own), abs(recorded))
        if (
            is_plain
            and abs(own - recorded) > 1e-3 * scale
            and (is_log or min(own, recorded) != 0 or max(own, recorded) > 1e-100)
        ):
            raise TraceError(
                f"it gives {own!r} at {point.tolist()}, but its trace gives {recorded!r}.\n"
                "It may depend on its argument's type, change it in place, or be random"
            )


def of_expression(expression: Any, recipe: Recipe) -> Recipe:
    trace = Trace()
    return recipe | {"formula": trace.formula(_symbolic.record(expression, trace))}


def of_table(table: Table, recipe: Recipe) -> Recipe:
    if recipe["log"] and not table._may_hold_logs:
        raise Refusal("log=True takes points, or Table.histogram of the logs of heights")
    names = ", ".join(name for name, *_ in recipe["domains"])
    return recipe | {"formula": f"table({names})", "tables": {"table": table}}


def member_of(family: Recipe, values: Sequence[Any]) -> Recipe:
    """With a constant in place of each parameter."""
    fixed = {
        name: float(value) for (name, *_), value in zip(family["parameters"], values, strict=True)
    }
    return family | {"parameters": [], "constants": family["constants"] | fixed}


def core_of(recipe: Recipe) -> _core.Recipe:
    tables = {name: table._core for name, table in recipe["tables"].items()}
    return _core.Recipe(**recipe | {"tables": tables})
