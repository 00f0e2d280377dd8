"""Choosing a table, its columns, what is done to them, and a pair."""

from dataclasses import dataclass
from functools import partial

import streamlit as st

from coms_viz.analysis.tables.pairs import TablePair
from coms_viz.analysis.tables.shipped import SHIPPED
from coms_viz.analysis.tables.table import MOST_COLUMNS, Table, table_of
from coms_viz.arrays import Indices
from coms_viz.copula.sample import Pair
from coms_viz.data import uploads
from coms_viz.data.files import distinct
from coms_viz.errors import InputError
from coms_viz.progress import Progress
from coms_viz.ui import jobs
from coms_viz.ui.inputs import sources
from coms_viz.ui.memory import remembered
from coms_viz.ui.view.table import Numbers
from coms_viz.ui.widgets import controls, words

_CHANGES = {"values": "As they are", "returns": "Returns", "differences": "Differences"}
_HIDDEN = {"label_visibility": "collapsed"}


@dataclass(frozen=True)
class Choice:
    """What the URL asks of a table. Columns and groups are known there by their places."""

    source: str
    whole: Table
    columns: tuple[str, ...]
    change: str
    by: str

    @property
    def places(self) -> dict[str, str]:
        return {name: str(at) for at, name in enumerate(self.whole.numbers, 1)}

    @property
    def changed(self) -> Table:
        return _changed(self.whole, self.columns, self.change, self.by)

    @property
    def group_names(self) -> dict[str, str]:
        names = _rows_by(self.whole, self.by)
        return {"": "All groups"} | {str(at): name for at, name in enumerate(names, 1)}

    @property
    def group(self) -> str:
        place = Numbers.table_group.among(self.group_names)
        return place and self.group_names[place]

    @property
    def table(self) -> Table:
        return _part(self.changed, self.by, self.group) if self.group else self.changed

    @property
    def groups(self) -> dict[str, Indices]:
        """Those that the table still holds several of."""
        return {} if self.group else _rows_by(self.changed, self.by)

    @property
    def pair(self) -> Pair:
        usual = SHIPPED[self.source].pair if self.source in SHIPPED else ("", "")
        if not set(usual) <= set(self.columns):
            first, second = self.changed.overview.strongest
            usual = self.columns[first], self.columns[second]
        places = [self.places[name] for name in self.columns]
        first, second = (
            places.index(parameter.among(places, self.places[name]))
            for parameter, name in zip((Numbers.table_x, Numbers.table_y), usual, strict=True)
        )
        return first, second if second != first else (first + 1) % len(places)

    def choose(self, pair: Pair) -> None:
        if pair[0] != pair[1] and max(pair) < len(self.columns):
            Numbers.table_x.set(self.places[self.columns[pair[0]]])
            Numbers.table_y.set(self.places[self.columns[pair[1]]])

    def sample(self, pair: Pair | None = None) -> TablePair:
        return _pair(self.table, *(self.columns[at] for at in pair or self.pair))


def current() -> Choice:
    source, whole = _opened()
    shipped = SHIPPED.get(source)
    names = {str(at): name for at, name in enumerate(whole.numbers, 1)}
    columns = [names[at] for at in Numbers.table_columns.among(names)][:MOST_COLUMNS]
    groupings = _groupings(whole)
    usual = next((at for at, name in groupings.items() if shipped and name == shipped.by), "none")
    by = Numbers.table_by.among(groupings, usual)
    return Choice(
        source,
        whole,
        tuple(columns if len(columns) > 1 else whole.usual_columns),
        Numbers.table_change.among(_CHANGES, shipped.change if shipped else None),
        "" if by == "none" else groupings[by],
    )


def picker() -> None:
    """A list of tables, and an uploader. Call it in a horizontal container."""
    linked = _upload(Numbers.table.text)
    own = [u for u in sources.own_uploads() if u.kind == "table"] + ([linked] if linked else [])
    taken: set[str] = set()  # the browser tells options apart by their text
    names = {key: one.title for key, one in SHIPPED.items()} | {u.id: u.name for u in own}
    names = {key: distinct(name, taken) for key, name in names.items()}
    controls.select("Table", Numbers.table, names, width=210, **_HIDDEN)

    def receive(files: list[tuple[str, bytes]]) -> None:
        Numbers.table.set(sources.keep(files, files[0][0], "table").id)

    with st.container(width="content"):
        label = "Upload a CSV or workbook"
        sources.uploader(label, "table", receive, accept_multiple_files=False, width=100, **_HIDDEN)
    if linked and len(sheets := _usual(linked).worksheets) > 1:
        options = {str(at): name for at, name in enumerate(sheets)}
        controls.select("Worksheet", Numbers.table_sheet, options, width=130, **_HIDDEN)


def preparation(choice: Choice) -> None:
    """The controls that make the numbers. Call it in a horizontal container."""
    controls.select("Take", Numbers.table_change, _CHANGES, choice.change, width=135, **_HIDDEN)
    with controls.popover("Columns and groups", "columns-panel") as opened:
        if opened:
            names = {at: name for name, at in choice.places.items()}
            usual = tuple(choice.places[name] for name in choice.columns)
            controls.several(
                "Columns (two or more)",
                Numbers.table_columns,
                names,
                usual,
                max_selections=MOST_COLUMNS,
                width=420,
            )
            groupings = _groupings(choice.whole)
            by = next((at for at, name in groupings.items() if name == choice.by), "none")
            controls.select("Split by", Numbers.table_by, groupings, by)
    if choice.by:
        controls.select("Group", Numbers.table_group, choice.group_names, width=140, **_HIDDEN)


def pair_selectors(choice: Choice) -> None:
    """Picking the other one's column swaps the two."""
    pair, options = choice.pair, {str(at): name for at, name in enumerate(choice.columns)}

    def pick(place: int, text: str) -> None:
        chosen = (int(text), pair[1]) if place == 0 else (pair[0], int(text))
        choice.choose(chosen if chosen[0] != chosen[1] else pair[::-1])

    for place, which in enumerate(("First", "Second")):
        st.selectbox(
            f"{which} column",
            list(options),
            format_func=options.__getitem__,
            label_visibility="collapsed",
            width=165,
            **controls.bound(f"column-{place}", str(pair[place]), partial(pick, place), options),
        )


def _opened() -> tuple[str, Table]:
    source = Numbers.table.text
    if upload := _upload(source):
        usual = _usual(upload)
        others = {str(at): name for at, name in enumerate(usual.worksheets) if at}
        if name := others.get(Numbers.table_sheet.text):
            return source, jobs.result("sheet", (source, name), partial(_read, upload, name))
        return source, usual
    if source and source not in SHIPPED:
        words.warn("That table has expired or was deleted.")
        Numbers.table.set(None)
    source = Numbers.table.among(SHIPPED)
    return source, _shipped(source)


def _upload(source: str) -> uploads.Upload | None:
    upload = sources.find_upload(source)
    return upload if upload and upload.kind == "table" else None


def _usual(upload: uploads.Upload) -> Table:
    """Of a workbook, the fullest worksheet."""
    return jobs.result("table", upload.id, partial(_read, upload, None))


def _read(upload: uploads.Upload, worksheet: str | None, progress: Progress) -> Table:
    progress("Reading the table", 0, 1)
    file = upload.sheet()
    return table_of(file.path, file.read(), worksheet=worksheet)


@remembered
def _shipped(source: str) -> Table:
    return table_of(SHIPPED[source].file, SHIPPED[source].read())


def _groupings(whole: Table) -> dict[str, str]:
    return {"none": "No column"} | {str(at): n for at, n in enumerate(whole.groupings, 1)}


@remembered
def _changed(whole: Table, columns: tuple[str, ...], change: str, by: str) -> Table:
    table = whole.select(columns)
    return table if change == "values" else getattr(table, change)(by or None)


@remembered
def _rows_by(table: Table, by: str) -> dict[str, Indices]:
    return table.rows_by(by) if by else {}


@remembered
def _part(table: Table, by: str, group: str) -> Table:
    parts = {name.casefold(): part for name, part in table.groups(by).items()}
    if group.casefold() not in parts:
        raise InputError(f"The group '{group}' has too few rows.")
    return parts[group.casefold()]


_pair = remembered(Table.pair)
