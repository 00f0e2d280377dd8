"""The test of fit's size and power, the intervals' coverage, and the Table page's speed.

python -m benchmarks.tables size|power|speed
"""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from coms_viz.copula.bootstrap import p_value
from coms_viz.copula.estimation import intervals, likeliest
from coms_viz.copula.families import FAMILIES, PairCopula
from coms_viz.copula.ranks import Ranks

TRIALS, ROWS = 200, 200


def trials(truth, offered, seeds, rounded=False):
    """For each sample, whether the test rejects `offered`, and whether the interval holds truth."""
    for seed in seeds:
        u = truth.sample(ROWS, seed=seed)
        ranks = Ranks.of(np.c_[np.maximum(u[:, 0], 0.5), np.ceil(8 * u[:, 1])] if rounded else u)
        fitted = likeliest(offered, 0, ranks)
        low, high = intervals(fitted, ranks)[0]
        yield p_value(fitted, ranks, seed + 10**6) <= 0.05, low <= truth.parameters[0] <= high


def size():
    """True models, of each family in turn, with τ = 0.5."""
    families = [family for family in FAMILIES if family != "indep"]
    for rounded in (False, True):
        found = []
        for start, family in enumerate(families):
            seeds = range(start, TRIALS, len(families))
            found += (own := list(trials(PairCopula.with_tau(family, 0.5), family, seeds, rounded)))
            print(f"  {family}: {sum(r for r, _ in own)} of {len(own)} rejected", flush=True)
        rejected, covered = np.mean(found, axis=0)
        print(f"{'Tied' if rounded else 'Untied'}: {rejected:.1%} rejected, {covered:.1%} covered")


def power():
    for truth, offered in (("clayton", "gumbel"), ("student", "gaussian")):
        found = list(trials(PairCopula.with_tau(truth, 0.5), offered, range(TRIALS)))
        print(f"{truth} offered as {offered}: {np.mean(found, axis=0)[0]:.1%} rejected", flush=True)


def speed():
    """Seconds of processor time, with pandas' reading of the same file as the peer."""
    import pandas as pd

    from coms_viz.analysis.tables.table import read_table

    def timed(name, work):
        start, found = time.process_time(), work()
        print(f"  {name}: {time.process_time() - start:.2f} s", flush=True)
        return found

    for rows in (50, 2000, 10**6):  # the first warms up the imports
        print(f"{rows:,} rows")
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "table.csv"
            u = PairCopula.with_tau("student", 0.5).sample(rows, seed=0)
            np.savetxt(path, u, "%.8f", ",", header="a,b", comments="")
            timed("pandas.read_csv", lambda path=path: pd.read_csv(path))
            table = timed("read_table", lambda path=path: read_table(path))
        fit = timed("fits with intervals", lambda table=table: table.fit("a", "b"))
        timed("tests", fit.test)


if __name__ == "__main__":
    {"size": size, "power": power, "speed": speed}[sys.argv[1]]()
