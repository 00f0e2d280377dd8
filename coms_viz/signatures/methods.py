"""The methods that can be compared."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace

import numpy as np

from coms_viz.arrays import Matrix
from coms_viz.signatures.codebooks import BagOfWords, Fisher, Lattice, Vlad
from coms_viz.signatures.coms import ComsEncoder
from coms_viz.signatures.encoder import COPULA, MARGINALS, Encoder, Part, columns
from coms_viz.signatures.moments import Mean, Mvn
from coms_viz.signatures.other_copulas import ClaytonEncoder, StudentEncoder
from coms_viz.signatures.rows import Rows, Signatures


@dataclass(frozen=True)
class Method:
    title: str
    encoder_type: type[Encoder] = ComsEncoder
    only: str | None = None  # the one part of the signature that it uses
    kernel: str | None = None  # where the kernel is the method
    fused: bool = False

    @property
    def views(self) -> tuple[str | None, ...]:
        """The part that each of its SVMs reads; None for the whole signature."""
        return (MARGINALS, COPULA) if self.fused else (self.only,)

    def encoder(self, settings: ComsEncoder) -> Encoder:
        """Its encoder, with each of the preset's settings that applies, so baselines fare alike."""
        shared = {field.name for field in fields(self.encoder_type)} & set(vars(settings))
        return self.encoder_type(**{name: getattr(settings, name) for name in shared})


METHODS = {
    "coms": Method("COMS"),
    "meda": Method("MEDA", only=MARGINALS),
    "comeda": Method("CoMEDA", only=COPULA),
    "posterior": Method("Posterior fusion", fused=True),
    "multimeda": Method("Multi-MEDA", only=MARGINALS, kernel="product"),
    "bow": Method("Bag of words", BagOfWords),
    "lattice": Method("Lattice bag of words", Lattice),
    "fisher": Method("Fisher vectors", Fisher),
    "vlad": Method("VLAD", Vlad),
    "mvn": Method("Mean and covariance", Mvn),
    "mean": Method("Mean descriptor", Mean),
    "t": Method("COMS with a t copula", StudentEncoder),
    "clayton": Method("COMS with Clayton copulas", ClaytonEncoder),
}


def select[S: (Matrix, Rows, Signatures)](
    vectors: S, parts: Sequence[Part], name: str | None
) -> tuple[S, list[Part]]:
    """The columns and parts called `name`, or all of them."""
    kept = [
        pair for pair in zip(parts, columns(parts), strict=True) if name in (None, pair[0].name)
    ]
    if isinstance(vectors, Rows):
        if len(kept) < len(parts):
            vectors = replace(vectors, spans=tuple(span for _, span in kept))
    elif len(kept) < len(parts):
        blocks = [vectors[:, span] for _, span in kept]
        vectors = blocks[0] if len(blocks) == 1 else np.hstack(blocks)
    return vectors, [part for part, _ in kept]
