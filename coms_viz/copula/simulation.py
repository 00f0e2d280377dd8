"""New rows with a sample's own marginals."""

import numpy as np

from coms_viz.arrays import Matrix
from coms_viz.copula.families import FAMILIES
from coms_viz.copula.marginals import uniform_noise
from coms_viz.copula.ranks import Ranks

_MOST_ROWS = 2000
_TREES = 4  # a vine's later trees hold little, and cost as much


def with_marginals(u: Matrix, values: Matrix) -> Matrix:
    """Uniforms as each column's own observed values, so that whole numbers and ties stay so."""
    columns = []
    for own, column in zip(u.T, values.T, strict=True):
        known = np.sort(column[~np.isnan(column)])
        columns.append(known[np.minimum((own * len(known)).astype(int), len(known) - 1)])
    return np.column_stack(columns)


def vine_uniforms(values: Matrix, count: int, seed: int | None) -> Matrix:
    """Draws from a vine of the pair families, chosen by AIC for complete rows."""
    import pyvinecopulib as vine

    ranks = Ranks.of(values[np.random.default_rng(0).permutation(len(values))[:_MOST_ROWS]])
    steps = (ranks.high - ranks.low).max(axis=0) > 0.1  # smaller ties are not worth the time
    data = np.c_[np.where(steps, ranks.high, ranks.middle), ranks.low[:, steps]]
    controls = vine.FitControlsVinecop(
        family_set=[getattr(vine.BicopFamily, family) for family in FAMILIES],
        selection_criterion="aic",
        trunc_lvl=_TREES,
    )
    kinds = ["d" if step else "c" for step in steps]
    model = vine.Vinecop.from_data(np.asfortranarray(data), var_types=kinds, controls=controls)
    noise = uniform_noise(count, values.shape[1], seed)
    return model.inverse_rosenblatt(np.asfortranarray(noise))
