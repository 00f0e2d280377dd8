import io
import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from coms_viz import InputError, PairCopula
from coms_viz.analysis.tables.table import read_table, table_of
from coms_viz.cli import main
from coms_viz.copula import bootstrap
from coms_viz.data.sheets.columns import Column
from coms_viz.data.sheets.numbers import as_numbers
from coms_viz.locations import SAMPLES
from tests.pictures import imported

RATES, PENGUINS = (SAMPLES / "tables" / f"{n}.csv" for n in ("euro_exchange_rates", "penguins"))


@pytest.fixture(autouse=True)
def few_draws(monkeypatch):
    monkeypatch.setattr(bootstrap, "DRAWS", 19)


def command(capsys, *arguments):
    with pytest.raises(SystemExit) as ended:
        main(["table", *map(str, arguments), "--json"])
    return ended.value.code or json.loads(capsys.readouterr().out)


def test_the_command_and_the_api_agree_with_each_other_and_with_pandas(capsys, tmp_path):
    target = tmp_path / "new.csv"
    options = ["--returns", "--below", "-0.01,-0.005", "--simulate", 50, "-o", target]
    answer = command(capsys, RATES, "--columns", "aud, NZD", *options)
    returns = np.log(pd.read_csv(RATES)[["AUD", "NZD"]]).diff().dropna()
    assert answer["rows"] == len(returns)
    assert answer["tau"] == pytest.approx(stats.kendalltau(*returns.T.values).statistic, abs=1e-6)
    both = ((returns.AUD <= -0.01) & (returns.NZD <= -0.005)).mean()
    assert answer["chances"]["both low"]["counted"] == pytest.approx(both)
    fit = read_table(RATES).returns().fit("AUD", "NZD")
    assert answer["families"] == fit.summary(fit.test())
    assert (answer["families"][0]["family"], answer["notes"]) == ("student", [])
    assert pd.read_csv(target).AUD.tolist() == pytest.approx(fit.simulate(50, seed=0)["AUD"])


def test_prices_are_said_not_to_be_independent():
    fit = read_table(RATES).fit("USD", "GBP")
    assert "take returns" in " ".join(fit.notes)
    assert "no test holds" in fit.verdict({})


def test_none_of_the_families_fits_a_parabola():
    x, noise = np.random.default_rng(0).normal(size=(2, 200))
    fit = read_table({"x": x, "y": x**2 + 0.3 * noise}).fit("x", "y")
    assert fit.verdict(fit.test()).startswith("None of these")


def test_missing_values_go_pair_by_pair_and_groups_reverse_the_trend(capsys):
    answer = command(capsys, PENGUINS, "--columns=bill_length_mm,bill_depth_mm", "--by", "Species")
    assert (answer["rows"], answer["notes"][0][:11]) == (342, "2 rows lack")
    assert [group["rows"] for group in answer["groups"]] == [151, 68, 123]
    assert answer["tau"] < -0.1 < 0.2 < min(group["tau"] for group in answer["groups"])
    numbers = np.random.default_rng(0).random((3, 30))
    numbers[0, :5] = numbers[2, 10:20] = np.nan
    table = read_table(dict(zip("abc", numbers, strict=True)))
    assert [len(table.pair(*pair).rows) for pair in ("ab", "bc", "ac")] == [25, 20, 15]


def test_a_table_as_people_save_it_gives_the_same_returns():
    imported("openpyxl")
    frame = pd.read_csv(RATES).head(40)[["Date", "USD", "JPY"]]
    clean = read_table(frame).returns().numbers
    newest_first = frame[::-1].assign(Date=pd.to_datetime(frame.Date).dt.strftime("%d.%m.%Y"))
    header, body = newest_first.to_csv(sep=";", decimal=",", index=False).split("\n", 1)
    frame.to_excel(book := io.BytesIO(), startrow=2, index=False)
    for data in (f"Kurse für 2019\n\n{header}\n;$;Yen\n{body}".encode("cp1252"), book.getvalue()):
        np.testing.assert_equal(table_of("saved", data).returns().numbers, clean)


def test_changes_are_taken_within_groups_and_equal_steps_tie():
    table = read_table({"firm": [*"AbaB"] * 2, "x": [0.1, 5, 0.2, 7, 0.3, 9, 0.4, 11], "y": 1})
    assert table.differences(by="firm").numbers["x"].tolist() == [0.1] * 3 + [2] * 3


@pytest.mark.parametrize(
    ("point", "odd"),
    [(".", "NA"), (".", "1,234.5"), (".", "n.d."), (".", "1e999"), (",", ""), (",", "1.234")],
)
def test_a_long_column_is_read_as_a_short_one_is(point, odd):
    cells = [f"{number / 7:.3f}".replace(".", point) for number in range(10_001)]
    cells[1] = odd
    column = Column("x", "x", cells, point)
    expected = np.array(column.values, float) if column.kind == "number" else None
    np.testing.assert_equal(as_numbers(column)[0], expected)


def test_simulated_columns_keep_their_ties_and_their_dependence():
    u = PairCopula("clayton", (3,)).sample(400, seed=0)
    rain, other = np.maximum(u[:, 0] - 0.5, 0), np.random.default_rng(1).random(400)
    given = pd.DataFrame({"rain": rain, "wind": np.exp(u[:, 1]), "other": other})
    drawn = pd.DataFrame(read_table(given).simulate(3000, seed=0))
    assert (drawn.rain == 0).mean() == pytest.approx((rain == 0).mean(), abs=0.03)
    assert drawn.wind.isin(given.wind).all()
    np.testing.assert_allclose(drawn.corr("kendall"), given.corr("kendall"), atol=0.07)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--columns", "species,year"], "no column of numbers called 'species'"),
        (["--columns", "year,YEAR"], "different names"),
        (["--by", "body_mass_g"], "Those are: species"),
        (["--returns", "--differences"], "not both"),
        (["--above", "3"], "two numbers"),
        (["--above", "3,nan"], "finite"),
        (["--simulate", "5", "-o", PENGUINS], "is an input"),
    ],
)
def test_the_command_names_what_is_wrong(capsys, arguments, words):
    assert words in command(capsys, PENGUINS, *arguments)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: read_table("no such.csv"), "cannot be read"),
        (lambda: read_table({"a": [1, 2], "b": ["x", "y"]}), "only one, 'a'"),
        (lambda: read_table({"a": [1, 0], "b": [1, 2]}).returns(), "has 0 on line 2"),
        (lambda: read_table({"a": [1, 0], "b": [1, 2]}).fit("a", "b"), "10 or more"),
        (lambda: read_table({"a": range(20), "b": 1}).fit("a", "b"), "'b' has one value"),
    ],
)
def test_bad_tables_are_refused(call, words):
    with pytest.raises(InputError, match=words):
        call()
