"""Tables as HTML, in which users' text stays text."""

from collections.abc import Sequence
from html import escape

from coms_viz.data.exports import Row, column_names

TABLE_STYLE = """
table.rows { border-collapse: collapse; width: 100%; font-size: .9rem; }
table.rows :is(th, td) { padding: .22rem .55rem; text-align: left; border-bottom: 1px solid #8883; }
table.rows th { font-weight: 600; vertical-align: bottom; }
table.rows .number { text-align: right; white-space: nowrap; }
"""


def table(rows: Sequence[Row]) -> str:
    columns = column_names(rows)
    decimals = {}
    for column in columns:
        numbers = [value for row in rows if isinstance(value := row.get(column), int | float)]
        if numbers:
            decimals[column] = max(
                len(f"{number:.3f}".rstrip("0").partition(".")[2]) for number in numbers
            )

    def cell(tag: str, column: str, value: object) -> str:
        if isinstance(value, int | float):
            value = f"{value:,.{decimals[column]}f}" if value == value else ""
        kind = ' class="number"' if column in decimals else ""
        return f"<{tag}{kind}>{escape(str(value or ''))}</{tag}>"

    head = "".join(cell("th", column, column) for column in columns)
    body = "".join(
        f"<tr>{''.join(cell('td', c, row.get(c)) for c in columns)}</tr>" for row in rows
    )
    return f'<table class="rows"><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>'
