"""Mystery samples: each student's own, from a copula that only the lecturer's phrase gives away."""

import hashlib
import io
import zipfile
from dataclasses import dataclass

import numpy as np

from coms_viz.analysis.tables.pairs import kendall
from coms_viz.analysis.tables.table import columns_csv
from coms_viz.analysis.teaching.lessons import shaped
from coms_viz.arrays import Matrix
from coms_viz.copula.families import PairCopula
from coms_viz.copula.shapes import SHAPES
from coms_viz.data.exports import to_csv

ROWS = 1000
# Each family, with the near twin that a sample of this size may rank above it.
_FAMILIES = {"gaussian": "student", "student": "", "clayton": "joe", "gumbel": "", "frank": ""}


@dataclass(frozen=True, eq=False)
class Mystery:
    student: int
    seed: int
    copula: PairCopula
    marginals: tuple[str, str]
    points: Matrix

    @classmethod
    def of(cls, phrase: str, student: int) -> Mystery:
        """The same phrase and number always give the same sample."""
        words = " ".join(phrase.casefold().split())
        seed = int.from_bytes(hashlib.sha256(f"{words}/{student}".encode()).digest()[:5])
        random = np.random.default_rng([seed, 0])
        family = str(random.choice([*_FAMILIES]))
        tau = round(random.uniform(0.4, 0.7), 2) * (1 if random.random() < 0.8 else -1)
        copula = PairCopula.with_tau(family, tau, freedom=3)
        first, second = random.choice([*SHAPES], 2, replace=False).tolist()
        points = shaped(copula.sample(ROWS, seed=seed), (first, second)).round(6)
        return cls(student, seed, copula, (first, second), points)

    @property
    def file(self) -> str:
        return f"mystery-{self.student:02}.csv"

    def csv(self) -> bytes:
        return columns_csv(dict(zip("xy", self.points.T, strict=True)))

    @property
    def answer(self) -> dict[str, object]:
        copula, twin = self.copula, _FAMILIES[self.copula.family]
        turn = (copula.rotation + 180) % 360
        return {
            "student": self.student,
            "seed": str(self.seed),
            "family": copula.title,
            "parameters": copula.setting,
            "model's τ": round(copula.tau, 2),
            "sample's τ": round(kendall(self.points), 3),
            "largest λ": round(float(copula.tails.max()), 2),
            "marginals": "; ".join(SHAPES[name].title for name in self.marginals),
            "also accept": twin and PairCopula.with_tau(twin, copula.tau, rotation=turn).title,
        }


def answer_key(phrase: str, students: int) -> bytes:
    return to_csv([Mystery.of(phrase, number).answer for number in range(1, students + 1)])


def handouts(phrase: str, students: int) -> bytes:
    """A zip of everyone's sample, with no answers in it."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for number in range(1, students + 1):
            mystery = Mystery.of(phrase, number)
            archive.writestr(mystery.file, mystery.csv())
    return buffer.getvalue()
