"""The lessons' words, in order."""

from collections.abc import Callable
from dataclasses import dataclass

from coms_viz.ui.views import lessons


@dataclass(frozen=True)
class Lesson:
    name: str
    title: str
    text: str
    formula: str
    question: str
    answer: str
    draw: Callable[[], None]


LESSONS = (
    Lesson(
        "Cloud",
        "A photo is a cloud of points",
        "A detector picks small patches of the photo. Each patch is summed up in a list of"
        " numbers, its"
        " **descriptor**. Each place in the list is a **dimension**.\n\nPlot two dimensions"
        " against each"
        " other, and every patch is a dot. Drag to add patches,"
        " and draw around some to see which dot is which.",
        r"\text{photo} \to \{x^{(1)}, \dots, x^{(m)}\} \subset \mathbb{R}^k",
        "Do patches that are close in the photo land close in the cloud?",
        (
            "Not as a rule. Patches land together when they *look* alike,"
            " wherever they are in the photo."
        ),
        lessons.cloud,
    ),
    Lesson(
        "Marginals",
        "Marginals are not enough",
        "The orange histograms are the **marginals**: each dimension on its own. **MEDA** is such a"
        " histogram for every dimension.\n\nDrag to shuffle the second column among the"
        " dots. No value is"
        " lost, so MEDA stays. But the tilt of the cloud goes,"
        " and with it the correlation ρ, which is"
        " what **CoMEDA** records.",
        r"\text{fully shuffled: } f(x, y) = f_1(x)\, f_2(y)",
        "Could you tell the two clouds apart from their histograms alone?",
        (
            "No: they are exactly the same. What differs is which values go *together*,"
            " and that is what a copula describes."
        ),
        lessons.shuffle,
    ),
    Lesson(
        "Uniforms",
        "Any marginal can be made flat",
        "Replace each value by the share of values below it. That share is the **CDF**, F,"
        " and the result"
        " is a **uniform**: it is spread evenly from 0 to 1.\n\nThen stretch the uniforms"
        " to a bell curve,"
        " and you have **normal scores**. Drag to watch the same dots glide through all three.",
        r"u = F(x), \qquad z = \Phi^{-1}(u)",
        "The colours follow the first axis. Why do they never mix?",
        (
            "Both steps keep the order of the values. So the marginals are gone,"
            " but the ranks remain, and the ranks are the copula."
        ),
        lessons.transform,
    ),
    Lesson(
        "Sklar",
        "Marginals and copula come apart",
        "The cloud of uniforms is a sample of the **copula**, C."
        " Sklar's theorem says that every joint"
        " distribution is a copula plus marginals.\n\nDrag to skew the marginals alone."
        " **Pearson's r** asks"
        " how near the dots lie to a line, and it falls."
        " **Kendall's τ** asks only whether two dots are in"
        " the same order on both axes.",
        r"F(x, y) = C\big(F_1(x),\, F_2(y)\big)",
        "As r falls, has the dependence grown weaker?",
        (
            "No. The copula and τ have not moved. Pearson's r mixes up dependence with the"
            " shape of the marginals."
        ),
        lessons.sklar,
    ),
    Lesson(
        "Gaussian",
        "The Gaussian copula has one dial",
        "Take a tilted bell-shaped cloud with correlation ρ, and make its marginals flat."
        " What is left is"
        " the **Gaussian copula**.\n\nIts **PDF** is high where dots crowd."
        " Its **CDF** is the share of dots"
        " below and left of a place. The slice shows where v tends to be when u is high.",
        r"C(u, v) = \Phi_\rho\big(\Phi^{-1}(u),\, \Phi^{-1}(v)\big)",
        "For which ρ does knowing u tell you nothing about v?",
        "At ρ = 0. The PDF is flat at 1, and so is every slice: u and v are independent.",
        lessons.gaussian,
    ),
    Lesson(
        "Tails",
        "The same τ, different extremes",
        "These three copulas have the same overall dependence, τ. They differ in the corners, the"
        " **tails**.\n\nEach title answers one question:"
        " if the first value is among its lowest 5%, how"
        " often is the second too? Those dots are boxed. In the limit,"
        " that chance is the **tail dependence**, λ.",
        r"\lambda = \lim_{q \to 0} P(v < q \mid u < q)",
        (
            "Two loans fail when their values are very low."
            " Which copula makes them look safest together?"
        ),
        (
            "The Gaussian. Its λ is 0: far enough out, extremes come alone."
            " If the truth is Clayton, it understates joint failures badly."
        ),
        lessons.tails,
    ),
    Lesson(
        "Fit",
        "Does it fit?",
        "On the left are the photo's own points. On the right are points **simulated** from"
        " its model:"
        " the photo's marginals, joined by a Gaussian copula with the photo's ρ.\n\nDrag to"
        " draw again."
        " Whatever changes from draw to draw is chance."
        " Whatever the photo has and no draw has, the model misses.",
        r"\hat\rho = \operatorname{corr}(z_1, z_2)",
        "The histograms match in every draw, up to chance. Does that show that the copula fits?",
        (
            "No: they were copied from the photo. Judge the cloud's shape. Arms,"
            " holes and crosses are beyond any Gaussian copula."
        ),
        lessons.fit,
    ),
    Lesson(
        "Signature",
        "From copula to signature",
        "To compare photos, each cloud must become one list of numbers, a **signature**."
        " Turn the cloud, and"
        " see what six methods keep of it.\n\nThe lower three count dots against cells,"
        " words or bells that"
        " are fixed for all photos. **COMS** keeps the photo's own marginals and its own"
        " correlations, R.",
        r"\text{COMS} = \big[\,\text{MEDA},\ R\,\big]",
        "Which two methods cannot tell a cloud that leans right from one that leans left?",
        "MEDA and Multi-MEDA: both are made of marginals alone. Compare 0° with 90°.",
        lessons.signature,
    ),
)
