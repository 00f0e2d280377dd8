"""The parts of the Table page."""

from functools import partial
from typing import Any

import numpy as np
import streamlit as st

from coms_viz.analysis.tables.fitting import PairFit
from coms_viz.analysis.tables.pairs import BOTH, MOST_GLANCED, TablePair, group_taus, within_groups
from coms_viz.analysis.tables.shipped import SHIPPED
from coms_viz.analysis.tables.table import Table, columns_csv
from coms_viz.analysis.teaching.lessons import Scatter, spans_of
from coms_viz.copula.goodness import Fit
from coms_viz.copula.sample import CORNERS
from coms_viz.plots import extremes, families, lessons
from coms_viz.plots import tables as plots
from coms_viz.ui import jobs
from coms_viz.ui.inputs.tables import Choice
from coms_viz.ui.memory import remembered
from coms_viz.ui.sections import boards, sample
from coms_viz.ui.view.table import Table as View
from coms_viz.ui.widgets import charts, controls, words
from coms_viz.ui.widgets.selection import Selection


def all_pairs(choice: Choice) -> None:
    table, pair, groups = choice.table, choice.sample(), choice.groups
    selection = _selection(table, pair)
    taus = _group_taus(pair, choice.table, choice.by) if groups else {}
    words.headline(pair.sentence + (f" {within_groups(pair, taus)}" if groups else ""))

    def on_event(event: dict[str, Any]) -> None:
        if "cell" in event:
            choice.choose((min(event["cell"]), max(event["cell"])))
        elif event.get("points"):
            cell, rows = table.overview.circled(event["points"])
            choice.choose(cell)
            opened = choice.sample(cell)
            places = np.flatnonzero(np.isin(opened.rows[opened.shown], rows))
            _selection(table, opened).set(places)
        else:
            selection.set(None)

    left, right = st.columns([6.4, 5.6], gap="medium")
    with left:
        part = f" It shows {MOST_GLANCED:,} random rows' τ." if len(table) > MOST_GLANCED else ""
        charts.chart(
            plots.pairs(table.overview, choice.pair, groups),
            "pairs",
            470,
            f"Click a cell to open its pair. Draw around dots to list their rows.{part}",
            link="pairs",
            selection=None if selection.points else selection.message,
            on_event=on_event,
        )
    with right:
        charts.chart(
            plots.opened(pair, groups, taus),
            "opened",
            270 if selection.points else 430,
            link="points",
            selection=selection.message,
            on_event=selection.on_event,
        )
        _listed(table, pair, selection)


def one_pair(choice: Choice) -> None:
    pair = choice.sample()
    selection = _selection(choice.table, pair)
    words.headline(pair.sentence)
    sample.scatters(pair, BOTH, selection, st.columns(3), 250)
    *places, side = st.columns(3)
    sample.marginal_views(pair, BOTH, places, 220)
    with side:
        _listed(choice.table, pair, selection)


def ranked(choice: Choice) -> None:
    fit = fitted(choice)
    headline = st.container()
    left, right = st.columns([7.4, 4.6], gap="medium")
    with left:
        listing = st.container(key="ranking")
        p_values = dict(jobs.stream("tests", fit, fit.tests))
        with listing:
            words.table(fit.readable(p_values), "families", 460)
        words.note(
            "A lower AIC is a better fit. A p of 0.05 or less rejects the family."
            " λ is the chance that one column is extreme when the other is, far out in that corner."
        )
    with headline:
        words.headline(fit.verdict(p_values))
    with right:
        charts.chart(
            _rosenblatt(_family(fit), tuple(fit.pair.names)),
            "rosenblatt",
            370,
            "The Rosenblatt transform. If the family fits, dots lie evenly and cells are faint.",
        )
    with st.expander("The Python that repeats this fit"):
        st.code(_code(choice.table, fit))


def thresholds(choice: Choice) -> None:
    fit = fitted(choice)
    with st.container(horizontal=True, vertical_alignment="center"):
        headline = st.container()
        titles = {corner: corner.capitalize() for corner in CORNERS}
        corner = controls.segments(
            "Corner", View.corner, titles, fit.corners[0], label_visibility="collapsed"
        )
    shares = (
        min(extremes.SHARES, key=lambda s: abs(s - own.get())) for own in (View.first, View.second)
    )
    with headline:
        words.headline(_at_shares(fit, corner, *shares))
    boards.show(_joint_thresholds(fit, corner), View.first, View.second)


def surfaces(choice: Choice) -> None:
    fit = fitted(choice)
    with st.container(horizontal=True, vertical_alignment="center"):
        copula = _family(fit).copula
        words.headline(f"The fitted model: {copula.title} {copula.setting}".strip() + ".")
    sample.surface_views(fit.pair, BOTH, 420, copula)


def simulated(choice: Choice) -> None:
    fit, table = fitted(choice), choice.table
    with (top := st.container(horizontal=True, vertical_alignment="bottom")):
        scopes = {"pair": "This pair", "all": f"All {len(table.numbers)} columns"}
        of_pair = len(table.numbers) == 2 or (
            controls.segments("Columns", View.simulate, scopes, label_visibility="collapsed")
            == "pair"
        )
        family = _family(fit) if of_pair else None
        with st.container(width=150):
            controls.integer("Rows", View.rows)
        with st.container(width=130):
            controls.integer("Seed", View.seed)
    count, seed = View.rows.get(), View.seed.get()
    if family:
        rows, model = fit.simulate(count, family.name, seed=seed), family.copula.title
    else:
        rows = jobs.result("vine", (table, count, seed), lambda _: table.simulate(count, seed=seed))
        model = "a vine copula"
    with top:
        words.download(f"{count:,} new rows", "simulated.csv", lambda: columns_csv(rows))
    own = fit.pair.columns[fit.pair.shown]
    drawn = np.column_stack([rows[name][: len(own)] for name in fit.pair.names])
    spans = spans_of(np.r_[own, drawn])
    clouds = {"observed": (own, "The table"), "simulated": (drawn, f"Simulated by {model}")}
    for column, (name, (points, title)) in zip(st.columns(2), clouds.items(), strict=True):
        with column:
            figure = lessons.with_margins(
                Scatter(points, spans), title, fit.pair.names, lasso=False
            )
            charts.chart(figure, name, 440)
    words.note(
        "Each new value is one that its column has had, so none is more extreme than the data."
        " Only the pairing is new, and each row is drawn on its own."
    )


def remarks(choice: Choice) -> None:
    credit = [SHIPPED[choice.source].credit] if choice.source in SHIPPED else []
    pair = choice.sample()
    for note in (
        *(pair.notes if View.view.text in ("", "pairs", "pair") else fitted(choice).notes),
        *choice.table.notes,
        *credit,
    ):
        words.note(note)


def fitted(choice: Choice) -> PairFit:
    pair = choice.sample()
    return jobs.result("fits", pair, lambda _: PairFit(pair))


def _family(fit: PairFit) -> Fit:
    titles = {name: own.copula.title for name, own in fit.families.items()}
    name = controls.select("Family", View.fit, titles, width=210, label_visibility="collapsed")
    return fit.families[name]


def _selection(table: Table, pair: TablePair) -> Selection:
    """Known by names, as a pair that is made in a callback is not the one that the page makes."""
    return Selection.of("points", (table, *pair.names), len(pair.shown))


def _listed(table: Table, pair: TablePair, selection: Selection) -> None:
    ways = {f"Tail: {name}": partial(pair.select, BOTH, name) for name in CORNERS}
    part = f" Of {len(pair.rows):,} rows, {len(pair.shown):,} are drawn."
    part *= len(pair.shown) < len(pair.rows)
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        selection.menu("Select rows", ways | {"Nothing": lambda: None}, "select-rows")
        if not selection.points:
            words.note(f"Or draw around dots.{part}")
            return
        words.note(f"{words.count(len(selection.points), 'row')} selected.{part}")
    words.table(table.listed(pair.rows[pair.shown[selection.points]]), "selected-rows", 150)


def _code(table: Table, fit: PairFit) -> str:
    first, second = fit.pair.names
    return (
        f"from coms_viz import read_table\n\ntable = {table.code}\n"
        f"fit = table.fit({first!r}, {second!r})\n"
        "p_values = fit.test()\n"
        "for name, own in fit.families.items():\n"
        "    print(name, own.copula.parameters, own.intervals, own.aic, p_values[name])\n"
        "new_rows = fit.simulate(1000, seed=0)"
    )


@remembered
def _group_taus(pair: TablePair, table: Table, by: str) -> dict[str, float]:
    return group_taus(pair, table.rows_by(by))


_joint_thresholds = remembered(extremes.joint_thresholds)
_at_shares = remembered(PairFit.at_shares)
_rosenblatt = remembered(families.rosenblatt)
