"""The lessons' words, in order."""

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Lesson:
    name: str
    title: str
    text: str
    formula: str
    symbols: str  # what those in the formula stand for
    question: str
    answer: str

    def about(self, noun: str) -> Lesson:
        """Its words for a "photo" or a "table"."""
        text, answer = (own.replace("{noun}", noun) for own in (self.text, self.answer))
        return replace(self, text=text, answer=answer)


LESSONS = (
    Lesson(
        "Colours",
        "The same colours, another picture",
        "Each pixel is three numbers: how light, how red and how yellow. The three histograms,"
        " the **marginals**, count each number on its own.\n\n"
        "Drag ρ. No value is added or lost: the yellows and blues only go to other pixels. Which"
        " values go *together* is the **copula**. Then switch, and keep the copula instead.",
        r"\text{colours} = \text{marginals} + \text{copula}",
        "This is Sklar's theorem, and the subject of all the lessons.",
        "Could you tell the two ends of ρ apart by their histograms?",
        "No: all three are identical. Yet the colours have moved, so histograms miss much of a"
        " picture. What they miss is the copula.",
    ),
    Lesson(
        "Cloud",
        "A photo is a cloud of points",
        "A detector picks small patches of the photo. Each patch is summed up in a list of"
        " numbers, its **descriptor**. Each place in the list is a **dimension**.\n\n"
        "Plot two dimensions against each other, and every patch is a dot. Drag to add patches,"
        " and draw around some to see which dot is which.",
        r"\text{photo} \to \{x^{(1)}, \dots, x^{(m)}\} \subset \mathbb{R}^k",
        "There are m descriptors x, each of k numbers.",
        "Do patches that are close in the photo land close in the cloud?",
        "Not as a rule. Patches land together when they *look* alike, wherever they are.",
    ),
    Lesson(
        "Marginals",
        "Marginals are not enough",
        "The orange histograms are the **marginals**: each dimension on its own.\n\n"
        "Drag to shuffle the heights among the dots. No value is lost, so the marginals stay. But"
        " the cloud's tilt goes, and with it the correlation ρ.",
        r"\text{shuffled: } f(x, y) = f_1(x)\, f_2(y)",
        "f is how crowded the cloud is; f₁ and f₂ are its marginals.",
        "After the shuffle, could you tell the clouds apart by their histograms?",
        "No: the histograms are still identical. What changed is which values go *together*."
        " That part of a cloud is called its **copula**.",
    ),
    Lesson(
        "Uniforms",
        "Any marginal can be made flat",
        "Replace each value by the share of values below it. That share is the **CDF**, and the"
        " result is a **uniform**: it is spread evenly from 0 to 1.\n\n"
        "Then stretch the uniforms to a bell curve, and you have **normal scores**. Drag to watch"
        " the same dots glide through all three.",
        r"u = F(x), \qquad z = \Phi^{-1}(u)",
        "F is the values' CDF. Φ is the bell curve's, and Φ⁻¹ undoes it.",
        "The colours follow the first axis. Why do they never mix?",
        "Both steps keep the order of the values. So the marginals are gone, but the ranks"
        " remain, and the ranks are the copula.",
    ),
    Lesson(
        "Sklar",
        "Marginals and copula come apart",
        "The cloud of uniforms shows the **copula**: how values go together, with the marginals"
        " taken out. Sklar proved that any cloud is a copula plus marginals.\n\n"
        "Drag to skew the marginals alone. **Pearson's r** asks how near the raw dots lie to a"
        " line. **Kendall's τ** asks only whether two dots are in the same order on both axes.",
        r"F(x, y) = C\big(F_1(x),\, F_2(y)\big)",
        "F is the share of dots below and left of (x, y); C is the copula.",
        "As r falls, has the dependence grown weaker?",
        "No. The copula and τ have not moved. Pearson's r mixes up dependence with the shape of"
        " the marginals.",
    ),
    Lesson(
        "Gaussian",
        "The Gaussian copula has one dial",
        "Take a tilted bell-shaped cloud with correlation ρ, and make its marginals flat. What is"
        " left is the **Gaussian copula**.\n\n"
        "Its density, or **PDF**, is high where dots crowd. Its **CDF** is the share of dots below"
        " and left of a place. The slice shows where v tends to be when u is high.",
        r"C(u, v) = \Phi_\rho\big(\Phi^{-1}(u),\, \Phi^{-1}(v)\big)",
        "u and v are the two uniforms. The outer Φ is the tilted bell's CDF.",
        "For which ρ does knowing u tell you nothing about v?",
        "At ρ = 0. The PDF is flat at 1, and so is every slice: u and v are independent.",
    ),
    Lesson(
        "Tails",
        "The same τ, different extremes",
        "The Gaussian is one **family** of copulas; Student t and Clayton are two more. At the"
        " same τ, they still differ in the corners, the **tails**.\n\n"
        "Each title answers one question: if the first value is this extreme, how often is"
        " the second too? Those dots are boxed. Shrink the box, and follow the curves.",
        r"\lambda = \lim_{q \to 0} P(v < q \mid u < q)",
        "λ, the tail dependence, is that chance as the box's side q shrinks.",
        "Two loans fail when their values are very low. Which copula makes them look safest?",
        "The Gaussian. Its λ is 0: far enough out, extremes come alone. If the truth is Clayton,"
        " it understates joint failures badly.",
    ),
    Lesson(
        "Fit",
        "Does it fit?",
        "First come the {noun}'s own points. Beside them are points **simulated** from its"
        " model: the {noun}'s marginals, joined by a Gaussian copula with the {noun}'s ρ.\n\n"
        "Drag to draw again. Whatever changes from draw to draw is chance. Whatever the {noun} has"
        " and no draw has, the model misses.",
        r"\rho = \operatorname{corr}(z_1, z_2)",
        "ρ is fitted as the correlation of the two normal scores.",
        "The histograms nearly match in every draw. Does that show that the copula fits?",
        "No: they were copied from the {noun}. Judge the cloud's shape. Arms, holes and crosses"
        " are beyond any Gaussian copula.",
    ),
    Lesson(
        "Signature",
        "From copula to signature",
        "To compare photos, each cloud must become one list of numbers, a **signature**. Lean the"
        " cloud, and see what six methods keep of it.\n\n"
        "The first three describe the cloud itself. The others hold it against something"
        " fixed for all photos: a grid, landmarks called *words*, or bell curves.",
        r"\text{COMS} = \big[\,\text{MEDA},\ \text{CoMEDA}\,\big]",
        "MEDA is the marginals, and CoMEDA the copula's correlations.",
        "Which two methods cannot tell a cloud that leans right from one that leans left?",
        "MEDA and Multi-MEDA. Both are made of marginals alone, and leaning changes only the"
        " copula.",
    ),
)

SECOND_PART = replace(
    LESSONS[-1],
    name="COMS",
    title="Building a signature",
    text="So far you have seen two dimensions at a time. **COMS** takes them all.\n\n"
    "Each column of MEDA is one dimension's histogram. Each cell of CoMEDA is the ρ of one pair"
    " of dimensions. Laid in a row, they are the photo's signature. Drag to change how many"
    " patches it is made from.",
    question="Does the signature grow longer as patches are added?",
    answer="No, only steadier. So any two photos can be compared, number by number.",
)

# Two chapters of the offline course, which the app has on other pages.
JOINT = Lesson(
    "Both at once",
    "The question that copulas are for",
    "Two things go wrong on the same day: how often? Drag the two thresholds.\n\n"
    "The first bar counts the rows that pass both. The others ask each family, fitted to all of the"
    " rows. They agree near the middle, and part where it matters.",
    r"P(X \le x,\ Y \le y) = C\big(F_1(x),\, F_2(y)\big)",
    "F₁ and F₂ are the data's own marginals; C is the family's copula.",
    "Why not just count?",
    "Far out, there are too few rows to count: see the grey band widen. Only a model reaches"
    " further, so it matters which.",
)
LAB = Lesson(
    "Lab",
    "Two families side by side",
    "Choose a family for each side, and drag its τ. The surfaces show the copula; the dots add"
    " bell-shaped marginals.\n\nCan you make two different families look alike?",
    r"\tau = P(\text{same order}) - P(\text{opposite order})",
    "Of two dots, compared on both axes.",
    "Why is the sample's τ not the model's?",
    "Chance. With 500 dots it strays by about 0.03.",
)
