"""A protocol's curves as a picture."""

from pathlib import Path

lazy from matplotlib.figure import Figure

from docroute.evaluation.tables import Plot

FEW_POINTS = 10


def save_plot(plot: Plot, path: Path) -> None:
    figure = Figure(figsize=(6.4, 4.4), layout="constrained")
    axes = figure.subplots()
    for name, (xs, ys) in plot.curves.items():
        axes.plot(xs, ys, label=name, marker="o" if len(xs) <= FEW_POINTS else None)
    if plot.is_logarithmic:
        axes.set(xscale="log", yscale="log")
    else:
        axes.set(xlim=(0, 1), ylim=(0, 1.02))
    axes.set(xlabel=plot.axes[0], ylabel=plot.axes[1])
    axes.grid(alpha=0.3)
    axes.legend(fontsize="small")
    figure.savefig(path, dpi=120)
