"""Which copula family fits a pair, for the Image and Classes pages."""

from collections.abc import Sequence

import streamlit as st

from coms_viz.copula.families import FAMILIES
from coms_viz.copula.goodness import Comparison
from coms_viz.plots import families
from coms_viz.ui import view
from coms_viz.ui.widgets import charts, controls, words


def goodness(comparison: Comparison, names: Sequence[str], height: int) -> None:
    left, middle, right = st.columns([3, 4.6, 4.4])
    with left:
        words.lead(comparison.verdict)
        family = controls.select(
            "Overlay", view.App.family, {name: kind.title for name, kind in FAMILIES.items()}
        )
        words.note(
            "Lower AIC and BIC mean a better fit. Patches overlap, so read them as a ranking,"
            " not as a test."
        )
    with middle:
        rows = [
            {
                "family": fit.copula.title,
                "parameters": fit.copula.setting,
                "AIC": round(fit.aic),
                "BIC": round(fit.bic),
            }
            for fit in comparison.fits
        ]
        words.table(rows, "families")
    with right:
        figure = families.residuals(comparison, comparison.of(family), names)
        charts.chart(
            figure,
            "residuals",
            height,
            "Where the lines part and the colour shows, the fit is off.",
        )
