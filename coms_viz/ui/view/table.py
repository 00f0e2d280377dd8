"""The parameters of the Table page. Those that name the numbers follow the visitor to Learn."""

from coms_viz.ui.parameters import Number, Scope, Several, Text


class Numbers(Scope):
    table = Text()  # a sample's name or an upload's id
    table_sheet = Text(reset_by=[table])
    table_columns = Several(reset_by=[table, table_sheet])  # by their places, from 1
    table_change = Text(reset_by=[table])
    table_by = Text(reset_by=[table, table_sheet])
    table_group = Text(reset_by=[table, table_sheet, table_by])
    table_x = Text(reset_by=[table, table_sheet])
    table_y = Text(reset_by=[table, table_sheet])


class Table(Scope, page="table"):
    view = Text()
    fit = Text(reset_by=[Numbers.table, Numbers.table_x, Numbers.table_y])
    corner = Text(reset_by=[Numbers.table])
    first = Number(0.0, 0.5, 0.05)
    second = Number(0.0, 0.5, 0.05)
    simulate = Text()
    rows = Number(10, 100_000, 1000)
    seed = Number(0, 9999, 0)
