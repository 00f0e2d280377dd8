"""The lab: two copula families side by side."""

from dataclasses import replace

import streamlit as st

from coms_viz.analysis.tables.table import columns_csv
from coms_viz.analysis.teaching.lessons import specimen
from coms_viz.copula.families import FAMILIES, PairCopula
from coms_viz.copula.shapes import SHAPES
from coms_viz.plots.boards import stops
from coms_viz.plots.course import lessons
from coms_viz.ui import view
from coms_viz.ui.parameters import Number
from coms_viz.ui.sections import boards
from coms_viz.ui.sections.lessons import drawn
from coms_viz.ui.view import MOST_TAU, Bench
from coms_viz.ui.widgets import controls, words

_HIDDEN = {"label_visibility": "collapsed"}


def lab() -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        first, second = (
            controls.select(
                f"Marginal of {axis}",
                parameter,
                {name: f"{axis}: {shape.title}" for name, shape in SHAPES.items()},
                width=220,
                **_HIDDEN,
            )
            for axis, parameter in (("x", view.Learn.x_marginal), ("y", view.Learn.y_marginal))
        )
        seed = view.Learn.seed
        st.button("New sample", on_click=seed.set, args=((seed.get() + 1) % 10_000,))
        words.note(
            "Surfaces show the copula; dots add the marginals. Can you make the two look alike?"
        )
    for column, bench, family in zip(
        st.columns(2, gap="medium"), view.BENCHES, ("gaussian", "clayton"), strict=True
    ):
        with column:
            _bench(bench, family, (first, second))


def _bench(bench: Bench, default: str, marginals: tuple[str, str]) -> None:
    side, tau = bench.side, bench.tau.get()
    with (top := st.container(horizontal=True, vertical_alignment="center")):
        family = controls.select(
            "Family",
            bench.family,
            {name: kind.title for name, kind in FAMILIES.items()},
            default,
            width=150,
            **_HIDDEN,
        )
        kind = FAMILIES[family]
        rotation, freedom = 180 * (kind.rotates and bench.turned.get()), bench.freedom.get()
        copula = PairCopula.with_tau(family, tau, rotation=rotation, freedom=freedom)
        with controls.popover("Parameters", f"{side}-panel", disabled=not kind.symbol) as opened:
            if opened and kind.rotates:
                hint = "A negative τ turns it by a further 90°."
                controls.toggle("Turn by 180°", bench.turned, help=hint)
            if opened and family == "student":
                controls.slider("Degrees of freedom, ν", bench.freedom, 1)
            if opened and kind.symbol:
                _parameter(bench.tau, copula)
    at, chosen = tuple(sorted({*stops(-MOST_TAU, MOST_TAU, 0.05), tau})), view.Learn.seed.get()
    board = drawn(lessons.bench, family, rotation, freedom, marginals, chosen, at)
    boards.show(board, bench.tau, prefix=f"{side}-")

    def sample_file() -> bytes:
        one = specimen(copula, marginals, chosen)
        return columns_csv(dict(zip("uvxy", [*one.uniforms.T, *one.points.T], strict=True)))

    with top:
        words.download("Sample", f"sample-{side}.csv", sample_file)


def _parameter(slider: Number[float], copula: PairCopula) -> None:
    """Setting the parameter moves τ to match."""
    ends = [
        PairCopula.with_tau(copula.family, tau).parameters[0] for tau in (-MOST_TAU, 0, MOST_TAU)
    ]

    def changed(value: float | None) -> None:
        if value is not None:
            tau = replace(copula, parameters=(value, *copula.parameters[1:])).tau
            slider.set(round(min(max(tau, -MOST_TAU), MOST_TAU), 6))

    value = min(max(copula.parameters[0], min(ends)), max(ends))
    st.number_input(
        f"The family's own parameter, {FAMILIES[copula.family].symbol}",
        min(ends),
        max(ends),
        step=0.1,
        **controls.bound(f"{slider.key}-{copula.family}", value, changed),
    )
