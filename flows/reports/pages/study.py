"""The page of `premise study`."""

from collections.abc import Sequence
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import ScalarFormatter

from flows.reports.pages.rendering import figure_url, write_page
from flows.runtime.summary import Table
from model.study.analysis import Analysis
from model.study.bootstrap import Row
from model.study.description import WORD_EDGES
from model.study.findings import NAMES, figure, findings_of, strongest

COLOURS = {"helpful": "#1f6fb5", "unhelpful": "#c2570c"}


def write_study(path: Path, name: str, analyses: Sequence[Analysis], synthetic: bool) -> None:
    write_page(
        path,
        "study.html",
        synthetic,
        name=name,
        analyses=analyses,
        plots={one.name: _plots(one) for one in analyses},
        names=NAMES,
        figure=figure,
        findings_of=findings_of,
        strongest=strongest,
    )


def scores_table(analyses: Sequence[Analysis]) -> Table:
    models = [model for model in analyses[0].models if model != "constant"]
    rows = [["", *(NAMES[model] for model in models)]]
    for analysis in analyses:
        rows.append([analysis.name, *(figure(analysis.score(model, "pearson")) for model in models)])
    title = "Pearson's correlation with the label on test reviews (95% intervals)"
    if "bert" in models:
        title += "; BERT on a subsample"
    return title, rows


def _plots(analysis: Analysis) -> dict[str, str]:
    """Returns a domain's plots as data URLs, by their captions."""
    plots = {}
    drawing, panel = _panel("Words", "Share of reviews, %")
    for name, shares in analysis.shapes.lengths.items():
        panel.stairs(100 * shares, WORD_EDGES, label=name, color=COLOURS[name], linewidth=2)
    panel.set_xscale("log", base=2)
    panel.xaxis.set_major_formatter(ScalarFormatter())
    panel.legend(frameon=False)
    plots["Helpful against unhelpful, by length"] = figure_url(drawing)
    if ages := analysis.shapes.ages:
        drawing, panel = _panel("Age in days, against the newest review", "Mean votes")
        _band(panel, [row["days"] for row in ages], ages)
        plots["Votes against age"] = figure_url(drawing)
    model = analysis.about["chosen_model"]
    if errors := analysis.rows("errors", model=model):
        drawing, panel = _panel("Votes behind the label, at least", "Mean absolute error")
        _band(panel, [str(row["votes_from"]) for row in errors], errors)
        plots[f"Error against vote count ({NAMES[model]})"] = figure_url(drawing)
    return plots


def _panel(across: str, up: str) -> tuple[Figure, Axes]:
    drawing = Figure(figsize=(4, 2.4))
    panel = drawing.add_subplot(xlabel=across, ylabel=up)
    panel.spines[["top", "right"]].set_visible(False)
    return drawing, panel


def _band(panel: Axes, places: list[float] | list[str], rows: list[Row]) -> None:
    """Draws a line with its confidence band."""
    values = [row["value"] for row in rows]
    lows = [row["ci_low"] for row in rows]
    highs = [row["ci_high"] for row in rows]
    panel.plot(places, values, "o-", color=COLOURS["helpful"])
    panel.fill_between(places, lows, highs, color=COLOURS["helpful"], alpha=0.15, linewidth=0)
    panel.set_ylim(bottom=0)
