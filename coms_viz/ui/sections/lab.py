"""The lab: two copula families side by side."""

from dataclasses import replace

import plotly.graph_objects as go
import streamlit as st

from coms_viz.analysis.teaching.lessons import specimen
from coms_viz.copula.families import FAMILIES, PairCopula
from coms_viz.copula.shapes import SHAPES
from coms_viz.data.exports import to_csv
from coms_viz.plots import lessons as plots
from coms_viz.plots import style
from coms_viz.ui import view
from coms_viz.ui.parameters import Number
from coms_viz.ui.sections.lessons import copula_surfaces, frames, seed, stops
from coms_viz.ui.view import MOST_TAU, Bench
from coms_viz.ui.widgets import charts, controls, words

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
        st.button("New sample", on_click=view.Learn.seed.set, args=((seed() + 1) % 10_000,))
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
    at = tuple(sorted({*stops(-MOST_TAU, MOST_TAU, 0.05), tau})) if kind.symbol else (0.0,)
    charts.scrubber("τ", bench.tau, at, [style.signed(stop) for stop in at])
    for column, figure, name in zip(
        st.columns(2, gap=None),
        frames(_surfaces, at, family, rotation, freedom),
        ("pdf", "cdf"),
        strict=True,
    ):
        with column:
            charts.chart(figure, f"{side}-{name}", 205, slider=bench.tau, camera="lab")
    chosen = seed()
    charts.chart(
        frames(_sample, at, family, rotation, freedom, marginals, chosen)[0],
        f"{side}-sample",
        245,
        slider=bench.tau,
    )

    def sample_file() -> bytes:
        drawn = specimen(copula, marginals, chosen)
        pairs = zip(drawn.uniforms.tolist(), drawn.points.tolist(), strict=True)
        return to_csv([dict(zip("uvxy", u + point, strict=True)) for u, point in pairs])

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


def _surfaces(tau: float, family: str, rotation: int, freedom: int) -> list[go.Figure]:
    return copula_surfaces(PairCopula.with_tau(family, tau, rotation=rotation, freedom=freedom))


def _sample(
    tau: float, family: str, rotation: int, freedom: int, marginals: tuple[str, str], seed: int
) -> list[go.Figure]:
    copula = PairCopula.with_tau(family, tau, rotation=rotation, freedom=freedom)
    return [plots.specimen(specimen(copula, marginals, seed), "xy")]
