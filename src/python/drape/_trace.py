"""The text of a formula, as it is recorded step by step."""

import math
import numbers as kinds
from typing import Any, NoReturn

import numpy as np

from ._arrays import Numbers
from ._errors import TraceError
from ._tracer import Tracer


class Trace:
    """The steps of a formula, with the data and the tables that they use."""

    def __init__(self) -> None:
        # The name of each step, by its text. Equal masks thus get one name.
        self.steps: dict[str, str] = {}
        self.data: dict[str, Numbers] = {}
        self.tables: dict[str, Any] = {}
        # Kept, as the function may catch it and go on with another answer.
        self.error: TraceError | None = None
        # Whether NumPy made an array of objects from any tracer, and from one by itself.
        self.has_objects = False
        self.has_lone_object = False

    def refuse(self, cause: str) -> NoReturn:
        self.error = self.error or TraceError(cause)
        raise self.error

    def record(self, template: str, *operands: Any, is_truth: bool = False) -> Tracer:
        """`template` has a place for each operand, as in "{0} + {1}"."""
        values = [self.lift(operand) for operand in operands]
        masks = {value.mask for value in values} - {None}
        if len(masks) > 1:
            self.refuse("it mixes values under different masks; use np.where")
        text = template.format(*(value.text for value in values))
        name = self.steps.setdefault(text, f"step__{len(self.steps)}")
        return Tracer(self, name, self._columns(values), is_truth, next(iter(masks), None))

    def _columns(self, values: list[Tracer]) -> tuple[int, ...]:
        shapes = [value.columns for value in values if value.columns]
        if len({shape for shape in shapes if math.prod(shape) > 1}) > 1:
            lengths = {math.prod(shape) for shape in shapes} - {1}
            if len(lengths) > 1 or math.prod(np.broadcast_shapes(*shapes)) not in lengths:
                self.refuse(f"it combines data of the shapes {shapes}, which are not one column")
        return np.broadcast_shapes(*shapes) if shapes else ()

    def lift(self, value: Any) -> Tracer:
        """A number, or a column of data, as a part of this formula."""
        if isinstance(value, Tracer):
            return self._checked(value)
        array = np.asarray(value)
        if array.dtype.kind == "O" and isinstance(value, kinds.Real):
            array = array.astype(float)
        if array.dtype.kind == "O" and array.size == 1 and isinstance(array.item(), Tracer):
            return self._checked(array.item())
        if array.dtype.kind == "O" and any(isinstance(x, Tracer) for x in array.flat):
            self.refuse(
                f"it has {array.size} values where drape needs one; add them up with np.sum"
            )
        if array.dtype.kind not in "biufc" or np.ma.is_masked(value) or array.squeeze().ndim > 1:
            shape = f" of the shape {array.shape}" if array.ndim else ""
            kind = type(value).__name__
            self.refuse(f"it uses a {kind}{shape} where drape needs a number or a column of data")
        if array.size == 0:
            self.refuse("it uses data with no rows")
        if array.dtype.kind == "c":
            return self.record("{0} + {1}*1i", array.real, array.imag)
        if array.size == 1:
            number = float(array.item())
            text = "(0/0)" if math.isnan(number) else f"({number!r})"
        else:
            text = f"data__{len(self.data)}"
            self.data[text] = array.astype(float).ravel()
            if not np.isfinite(self.data[text]).all():
                self.refuse("its data hold a NaN or an infinity; leave those rows out")
        return Tracer(self, text, array.shape, array.dtype.kind == "b", None)

    def _checked(self, value: Tracer) -> Tracer:
        if value.trace is not self:
            self.refuse("it uses a value that it kept from an earlier call")
        if value.is_stale:
            self.refuse(
                "it uses a value that += or the like changed under another name, "
                "which means one thing for arrays and another for numbers; write y = y + 1"
            )
        self.has_lone_object |= value.is_lone_object
        return value

    def formula(self, result: Any) -> str:
        value = self.lift(result)
        if self.error:
            raise self.error
        if value.mask:
            self.refuse("it returns only the values under a mask; use np.where")
        if value.rows > 1:
            self.refuse(f"it returns {value.rows} values for one point; add them up with np.sum")
        return " ".join([*(f"{name} = {text};" for text, name in self.steps.items()), value.text])
