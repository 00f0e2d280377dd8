"""The parameters of the pages that teach."""

from coms_viz.ui.parameters import Flag, Number, Scope, Text
from coms_viz.ui.view.shared import LAST, App, Dataset, Picture

MOST_TAU = 0.85


class Learn(Scope, page="learn"):
    lesson = Text()
    seed = Number(0, 9999, 0)
    on = Text()  # "photo" or "table"
    change = Text()
    colour_rho = Number(-1.0, 1.0, 0.0, reset_by=[Dataset.photo])
    borrowed = Number(0.0, 1.0, 1.0)
    lender = Text(reset_by=[App.data])
    lender_frame = Number(0, LAST, 0, reset_by=[lender])
    patches = Number(1.0, float(LAST), 1.0, reset_by=[lesson])
    shuffled = Number(0.0, 1.0, 0.0)
    stage = Number(0.0, 2.0, 0.0)
    tie = Text()
    skew = Number(0.0, 0.8, 0.0)
    rho = Number(-0.95, 0.95, 0.6)
    tau = Number(0.0, MOST_TAU, 0.5)
    box = Number(0.0, 0.5, 0.05)
    corner = Text()
    draw = Number(1.0, 20.0, 1.0)
    part = Text()
    lean = Number(-0.9, 0.9, 0.6)
    x_marginal = Text()
    y_marginal = Text()
    students = Number(1, 500, 30)
    student = Number(1, 500, 1)


LENDER = Picture(Learn.lender, Learn.lender_frame)


class Bench:
    """One side of the lab."""

    def __init__(self, side: str) -> None:
        self.family, self.turned = Text(), Flag()
        self.tau, self.freedom = Number(-MOST_TAU, MOST_TAU, 0.5), Number(2, 30, 4)
        type(
            side,
            (Scope,),
            {f"{side}_{name}": own for name, own in vars(self).items()},
            page="learn",
        )
        self.side = side


BENCHES = Bench("a"), Bench("b")
