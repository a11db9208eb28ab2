"""Draws the core's picture of a sampler with Matplotlib."""

from typing import Any

import numpy as np

from ._errors import Refusal
from ._names import unspelt


def _frame(ax: Any, panel: dict[str, Any]) -> None:
    ax.set(xscale=panel["scale"], xlim=panel["ends"], xlabel=unspelt(panel["name"]))
    if panel["is_whole"] and panel["scale"] == "linear":
        ax.locator_params(axis="x", integer=True)


def _panel(ax: Any, panel: dict[str, Any], picture: dict[str, Any]) -> None:
    ax.stairs(panel["heights"], panel["edges"], fill=True, color="0.85", label="samples")
    curve = {"marker": "o", "markersize": 3, "linestyle": ""} if picture["is_discrete"] else {}
    for key, label, style in (
        ("envelope", picture["envelope_name"], {"color": "C1", "linewidth": 2.5}),
        (
            "curve",
            "probability" if picture["is_discrete"] else "density",
            {"color": "C0", "linewidth": 1.2} | curve,
        ),
        ("accepted", "accepted", {"color": "C2", "marker": ".", "markersize": 3, "linestyle": ""}),
        ("rejected", "rejected", {"color": "C3", "marker": "x", "markersize": 3, "linestyle": ""}),
    ):
        if len(panel[key][0]):
            ax.plot(*panel[key], label=label, **style)
    _frame(ax, panel)
    ax.set_ylim(0, panel["top"])


def _pairs(axes: Any, picture: dict[str, Any]) -> None:
    panels = picture["panels"]
    for i, panel in enumerate(panels):
        _panel(axes[i, i], panel, picture)
        axes[i, i].set_yticks([])
    for across, up, shades in picture["pairs"]:
        ax = axes[up, across]
        ax.pcolormesh(panels[across]["edges"], panels[up]["edges"], shades, cmap="Blues")
        _frame(ax, panels[across])
        ax.set(yscale=panels[up]["scale"], ylim=panels[up]["ends"])
        ax.set_ylabel(unspelt(panels[up]["name"]))
        axes[across, up].set_visible(False)
    for (row, column), ax in np.ndenumerate(axes):
        if row < len(panels) - 1:
            ax.set_xlabel("")
        if column > 0:
            ax.set_ylabel("")


def draw(picture: dict[str, Any], axes: Any) -> Any:
    count = len(picture["panels"])
    if axes is None:
        try:
            from matplotlib import pyplot
        except ModuleNotFoundError as error:
            error.add_note("Sampler.plot needs it: pip install matplotlib")
            raise

        size = (1 + 1.8 * count,) * 2 if count > 1 else None
        axes = pyplot.subplots(count, count, figsize=size, layout="constrained")[1]
    if np.shape(axes) != ((count, count) if count > 1 else ()):
        raise Refusal(f"a plot of {count} variables needs {count} by {count} axes")
    if count > 1:
        _pairs(np.asarray(axes), picture)
    else:
        _panel(axes, picture["panels"][0], picture)
        axes.set_ylabel(unspelt(picture["panels"][0]["label"]))
        axes.legend()
    return axes
