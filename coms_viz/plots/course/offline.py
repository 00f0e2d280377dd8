"""The lessons and the lab as one HTML file, which needs neither Python nor a network."""

import gzip
from base64 import b64encode
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import partial
from html import escape

import orjson
from plotly.offline import get_plotlyjs

from coms_viz.analysis.tables.fitting import PairFit
from coms_viz.analysis.tables.pairs import BOTH
from coms_viz.analysis.teaching.course import JOINT, LAB, LESSONS, SECOND_PART, Lesson
from coms_viz.analysis.teaching.material import Material
from coms_viz.analysis.teaching.recolouring import Colours
from coms_viz.copula.families import FAMILIES, PairCopula
from coms_viz.locations import PACKAGE
from coms_viz.plots import extremes, style
from coms_viz.plots.boards import Board, stops
from coms_viz.plots.course import colours, lessons
from coms_viz.progress import Progress, silent

_WEB = PACKAGE / "ui" / "web"  # the app's own scripts, read as text
_POLICY = (
    "default-src 'none'; script-src 'unsafe-inline' 'unsafe-eval'; style-src 'unsafe-inline';"
    " img-src data: blob:"
)


@dataclass(frozen=True)
class _Chapter:
    key: str
    lesson: Lesson
    boards: Mapping[str, Callable[[], Board]]  # by the words on their buttons
    caption: str = ""
    starts: Sequence[int] = (0,)  # the board that each of its stages opens on


def course(material: Material, progress: Progress = silent) -> str:
    chapters, parts = _chapters(material), []
    for done, chapter in enumerate(chapters):
        progress("Drawing the lessons", done, len(chapters))
        noun = "table" if material.on_table else "photo"
        parts.append(_section(chapter, noun, chapters[done + 1 :]))
    links = "".join(f'<a href="#{own.key}">{escape(own.lesson.name)}</a>' for own in chapters)
    theme = orjson.dumps({"light": style.PAPER, "dark": style.DARK}).decode()
    script = "".join(
        [
            f"const theme = {theme};",
            _component("chart"),
            _component("slider"),
            _read("course/page.js"),
        ]
    )
    return (
        '<!doctype html><html lang="en"><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
        "<title>What is a copula?</title>"
        f"<style>{_read('style.css')}{_read('course/page.css')}</style>"
        f"<body><h1>What is a copula?</h1><nav>{links}</nav>"
        "<noscript>The lessons need JavaScript. Open this file in a browser.</noscript>"
        f"{''.join(parts)}<footer class='coms-note'>Made with coms-viz. A picture marked CC BY-SA,"
        " recoloured or not, is under that licence: creativecommons.org/licenses/by-sa</footer>"
        f"<script>{get_plotlyjs()}</script>"
        f'<script type="module">{script}</script></body></html>'
    )


def _chapters(given: Material) -> list[_Chapter]:
    photo, own, fit = given.photo, Colours(given.recoloured.pixels), PairFit(given.table.pair)
    sample, pair = (given.table.pair, BOTH) if given.on_table else (photo, photo.telling_pair)
    caption = given.table.caption if given.on_table else given.described.caption
    changes = (
        partial(colours.other_copula, own),
        partial(colours.other_marginals, own, Colours(given.lender.pixels)),
    )
    both = f"Recoloured from {given.recoloured.caption} Other marginals: {given.lender.caption}"
    members = [
        PairCopula.with_tau(family, 0.5, rotation=rotation)
        for family in FAMILIES
        for rotation in ((0, 180) if family in ("clayton", "gumbel") else (0,))
    ]
    normal, taus = ("normal", "normal"), stops(-0.8, 0.8, 0.1)
    benches = {
        one.title: partial(lessons.bench, one.family, one.rotation, 4, normal, 0, taus)
        for one in members
    }
    numbered: list[tuple[Mapping[str, Callable[[], Board]], str]] = [
        (dict(zip(colours.CHANGES.values(), changes, strict=True)), both),
        ({"": partial(lessons.cloud, photo, photo.telling_pair)}, given.described.caption),
        ({"": partial(lessons.shuffle, sample, pair, 0)}, caption),
        ({"": partial(lessons.transform, sample)}, caption),
        ({t: partial(lessons.sklar, float(rho), 0) for rho, t in lessons.STRENGTHS.items()}, ""),
        ({"": partial(lessons.gaussian, 0)}, ""),
        ({title: partial(lessons.tails, corner, 0) for corner, title in lessons.TAILS.items()}, ""),
        ({"": partial(lessons.fit, sample, pair, 0)}, caption),
        ({"": partial(lessons.six_ways, sample, pair)}, caption),
    ]
    corners = {c.capitalize(): partial(extremes.joint_thresholds, fit, c) for c in fit.corners}
    return [
        *(_Chapter(str(number), LESSONS[number], *own) for number, own in enumerate(numbered)),
        _Chapter("coms", SECOND_PART, {"": partial(lessons.built, photo)}, given.described.caption),
        _Chapter("both", JOINT, corners, " ".join([given.table.caption, *fit.notes])),
        _Chapter("lab", LAB, benches, starts=(0, list(benches).index("Clayton"))),
    ]


def _section(chapter: _Chapter, noun: str, later: Sequence[_Chapter]) -> str:
    from latex2mathml.converter import convert
    from markdown_it import MarkdownIt

    lesson, markdown = chapter.lesson.about(noun), MarkdownIt().render
    boards = {title: asdict(make()) for title, make in chapter.boards.items()}
    data = b64encode(gzip.compress(orjson.dumps({"boards": boards, "starts": chapter.starts}), 4))
    formula = lesson.formula.replace(r"\big", "")  # browsers overdo it
    following = f'<a class="next" href="#{later[0].key}">Next →</a>' if later else ""
    return (
        f'<section data-key="{chapter.key}" hidden><div class="prose"><h2>{lesson.title}</h2>'
        f"{markdown(lesson.text)}{convert(formula, display='block')}"
        f'<p class="coms-note">{lesson.symbols}</p></div>'
        f'<div class="pictures"><p class="coms-note">{escape(chapter.caption)}</p>'
        '<div class="stages"></div><p class="coms-note touch">To draw around dots or turn a'
        " surface, open its chart with the button in its corner.</p></div>"
        f'<div class="after"><details><summary>{lesson.question}</summary>'
        f"{markdown(lesson.answer)}</details>{following}</div>"
        f'<script type="application/gzip">{data.decode()}</script></section>'
    )


def _component(name: str) -> str:
    """One of the app's components, as a function of that name."""
    source = _read("events.js") + _read(f"{name}.js").replace("export default ", "const mount = ")
    return f"const {name} = (() => {{ {source}; return mount; }})();\n"


def _read(name: str) -> str:
    return (_WEB / name).read_text("utf-8")
