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
from coms_viz.ui import charts, state, words
from coms_viz.ui.views.lessons import copula_surfaces, frames, seed, stops

_MOST_TAU = 0.85
_HIDDEN = {"label_visibility": "collapsed"}


def lab() -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        first, second = (
            state.select(
                f"Marginal of {axis}",
                f"{axis}-marginal",
                {name: f"{axis}: {shape.title}" for name, shape in SHAPES.items()},
                width=220,
                **_HIDDEN,
            )
            for axis in "xy"
        )
        st.button("New sample", on_click=state.put, kwargs={"seed": (seed() + 1) % 10_000})
        words.note(
            "Surfaces show the copula; dots add the marginals. Can you make the two look alike?"
        )
    for column, side, family in zip(
        st.columns(2, gap="medium"), "ab", ("gaussian", "clayton"), strict=True
    ):
        with column:
            _bench(side, family, (first, second))


def _bench(side: str, default: str, marginals: tuple[str, str]) -> None:
    key = f"{side}-tau"
    tau = state.number(key, -_MOST_TAU, _MOST_TAU, 0.5)
    with (top := st.container(horizontal=True, vertical_alignment="center")):
        family = state.select(
            "Family",
            f"{side}-family",
            {name: kind.title for name, kind in FAMILIES.items()},
            default,
            width=150,
            **_HIDDEN,
        )
        kind = FAMILIES[family]
        with st.popover("Parameters", disabled=not kind.symbol):
            rotation = (
                180
                * state.toggle(
                    "Turn by 180°", f"{side}-turned", help="A negative τ turns it by a further 90°."
                )
                if kind.rotates
                else 0
            )
            freedom = (
                state.slider("Degrees of freedom, ν", f"{side}-freedom", 2, 30, 4, 1)
                if family == "student"
                else 4
            )
            copula = PairCopula.with_tau(family, tau, rotation=rotation, freedom=freedom)
            if kind.symbol:
                _parameter(key, copula)
    at = tuple(sorted({*stops(-_MOST_TAU, _MOST_TAU, 0.05), tau})) if kind.symbol else (0.0,)
    charts.scrubber("τ", key, at, [style.signed(stop) for stop in at], 0.5)
    for column, figure, name in zip(
        st.columns(2, gap=None),
        frames(_surfaces, at, family, rotation, freedom),
        ("pdf", "cdf"),
        strict=True,
    ):
        with column:
            charts.chart(figure, f"{side}-{name}", 205, slider=key, camera="lab")
    chosen = seed()
    charts.chart(
        frames(_sample, at, family, rotation, freedom, marginals, chosen)[0],
        f"{side}-sample",
        245,
        slider=key,
    )

    def sample_file() -> bytes:
        drawn = specimen(copula, marginals, chosen)
        pairs = zip(drawn.uniforms.tolist(), drawn.points.tolist(), strict=True)
        return to_csv([dict(zip("uvxy", u + point, strict=True)) for u, point in pairs])

    with top:
        words.download("Sample", f"sample-{side}.csv", sample_file)


def _parameter(key: str, copula: PairCopula) -> None:
    """Setting the parameter moves τ to match."""
    ends = [
        PairCopula.with_tau(copula.family, tau).parameters[0] for tau in (-_MOST_TAU, 0, _MOST_TAU)
    ]

    def changed(value: float | None) -> None:
        if value is not None:
            tau = replace(copula, parameters=(value, *copula.parameters[1:])).tau
            state.put(**{key: round(min(max(tau, -_MOST_TAU), _MOST_TAU), 6)})

    value = min(max(copula.parameters[0], min(ends)), max(ends))
    st.number_input(
        f"The family's own parameter, {FAMILIES[copula.family].symbol}",
        min(ends),
        max(ends),
        step=0.1,
        **state.widget(f"{key}-{copula.family}", value, changed),
    )


def _surfaces(tau: float, family: str, rotation: int, freedom: int) -> list[go.Figure]:
    return copula_surfaces(PairCopula.with_tau(family, tau, rotation=rotation, freedom=freedom))


def _sample(
    tau: float, family: str, rotation: int, freedom: int, marginals: tuple[str, str], seed: int
) -> list[go.Figure]:
    copula = PairCopula.with_tau(family, tau, rotation=rotation, freedom=freedom)
    return [plots.specimen(specimen(copula, marginals, seed), "xy")]
