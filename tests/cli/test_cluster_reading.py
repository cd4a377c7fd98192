"""Files as people save them give the numbers of a clean one, or a message that says what to do."""

import csv
import io
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kkm_teach.tables.points import find_points
from kkm_teach.tables.reading import read_table
from kkm_teach.tables.writing import write_csv

CLEAN = "name,size,cost\na,1.5,1200\nb,2.25,900\nc,-3,15000\n"
NUMBERS = [[1.5, 1200], [2.25, 900], [-3, 15000]]


def points(text, reading=None, **choices):
    content = text if isinstance(text, bytes) else text.encode()
    return find_points(read_table("t.csv", content, **(reading or {})), **choices)


def column(*cells, separator="\t"):
    return "".join(f"r{separator}{cell}\n" for cell in ("x", *cells))


SPELLINGS = {
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", " | "),
    "spaces": CLEAN.replace(",", "   "),
    "German": "name;size;cost\na;1,5;1.200\nb;2,25;900\nc;-3;15.000\n",
    "German with no header": "a;1,5;1200\nb;2,25;900\nc;-3,0;15000\n",
    "thousands": 'name,size,cost\na,1.5,"1,200"\nb,2.25,900\nc,-3,"15,000"\n',
    "Windows": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "old Mac": CLEAN.replace("\n", "\r"),
    "no last line break": CLEAN.strip(),
    "blank lines": "\n" + CLEAN.replace("\n", "\n\n"),
    "lines of spaces": CLEAN.replace("\n", "\n  \n"),
    "empty rows": CLEAN.replace("\n", "\n,,\n"),
    "trailing separators": CLEAN.replace("\n", ",,\n"),
    "trailing separators on rows": CLEAN.replace("0\n", "0,\n"),
    "title": "Survey of 2024\n\n" + CLEAN,
    "padded title": "Survey,,\nYear,2024,\n,,\n" + CLEAN,
    "Excel's hint": "sep=;\n" + CLEAN.replace(",", ";"),
    "no header": CLEAN.partition("\n")[2],
    "remark and no header": "# from the logger\n" + CLEAN.partition("\n")[2],
    "years for names": CLEAN.replace("size,cost", "2019,2020"),
    "pandas's names": "0,1\n1.5,1200.0\n2.25,900.0\n-3.0,15000.0\n",
    "duplicate names": CLEAN.replace("cost", "size"),
    "total": CLEAN + "Total,0.75,17100\n",
    "source": CLEAN + "\nSource: our survey\n",
    "total and source": CLEAN + "Total:,0.75,17100\n,,\nSource: our survey,,\n",
    "remark under numbers": CLEAN + ",in metres,\n",
    "one decimal comma": CLEAN.replace("2.25", '"2,25"'),
}


@pytest.mark.parametrize("text", SPELLINGS.values(), ids=SPELLINGS)
def test_every_spelling_gives_the_same_numbers(text):
    assert points(text).X.tolist() == NUMBERS


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["$1,200.50", "-$3", "($40.00)", "7"], [1200.5, -3, -40, 7]),
        (["1 200,50 €", "−3 €", "4,5- "], [1200.5, -3, -4.5]),
        (["12.5%", "7 %", "0"], [0.125, 0.07, 0]),
        (["1'200.5", "12,34,567", "+.5", "1E-3"], [1200.5, 1234567, 0.5, 0.001]),
        (["3 kg", "4.5kg", "-2 kg"], [3, 4.5, -2]),
        (["EUR 5", "EUR -1.5e2"], [5, -150]),
        (["1.234", "2.345"], [1.234, 2.345]),
        (["0,123", "1,234"], [0.123, 1.234]),
        (["1", "NULL", " n/a ", "#DIV/0!", "-", "?", "2"], [1, 2]),
    ],
)
def test_numbers_as_people_write_them(cells, values):
    assert points(column(*cells)).X[:, 0] == pytest.approx(values)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (
            "Title\n\n" + CLEAN.replace("\nb,2.25", "\n\nb,2.2S"),
            "Line 6, size: '2.2S' is not a num",
        ),
        ('n,x\n"a\nb",1\nc,2\nd,oops\n', "Line 5, x: 'oops'"),
        (column("1", "2", "inf"), "Line 4, x: 'inf' is not a finite"),
        (column("1,234", "900"), "Line 2, x: '1,234' could hold a decimal mark"),
        (column("1.234", "900", separator=";"), "--decimal"),
        (column("1.5", "2.5", "1,234", "3,5"), "Line 5, x: '3,5' has the decimal mark ','"),
        (column("5%", "6%", "7"), "Line 4, x: '7' is not in the unit"),
        (column("$5", "$6", "€7"), "Line 4, x: '€7' is not in the unit"),
        (CLEAN.replace("2.25", "2,25"), "Line 3 has 4 cells"),
        ("x\n1,5\n2,5\n3,5\n", "Line 2 has 2 cells"),
        ("x,y\n1,5,2,5\n3,5,4,5\n", "Line 2 has 4 cells"),
        ('x,note\n1,a\n2,"b\n3,c\n4,d\n', "Line 3 has a quote"),
        ("0,1\n5,7\n3,2\n", "--header 1 if it is names, or --header 0"),
        (CLEAN.replace("b,", "é,").encode("cp1252"), "Line 3 is not utf-8 text"),
        (CLEAN.encode("utf-16-le"), "--encoding utf-16"),
        ("Heights\nx\n1\n2\n3\n", "say so with --header"),
        (column("5 m", "6 m", "7 mm"), "Line 4, x: '7 mm' is not in the unit"),
        ('x\tnote\n1\ta\n2\t"big" one\n', "Line 3 has a quote"),
        ("", "empty"),
        ("x,y\n", "no rows"),
        ("a,b\nu,v\nw,x\n", "no column of measurements"),
        ("x,y\n1,\n2,\n,3\n,4\n", "Every row has a missing value"),
    ],
)
def test_doubt_gets_a_message_with_the_place_and_the_fix(text, said):
    with pytest.raises(ValueError, match=re.escape(said)):
        points(text)


def test_the_options_that_the_messages_name_settle_the_doubt():
    assert points(column("1,234", "900"), decimal=",").X.tolist() == [[1.234], [900]]
    assert points(column("1,234", "900"), decimal=".").X.tolist() == [[1234], [900]]
    assert points("x\n1,5\n2,5\n", {"separator": ";"}).X.tolist() == [[1.5], [2.5]]
    assert len(points("0,1\n5,7\n3,2\n", {"header": 0}).X) == 3
    assert len(points("0,1\n5,7\n3,2\n", {"header": 1}).X) == 2
    assert points(CLEAN.encode("utf-16"), {"encoding": "utf-16"}).X.tolist() == NUMBERS
    assert points(column(1, "lost", -999, 2), missing=["Lost", "-999"]).X.tolist() == [[1], [2]]


def test_a_last_row_that_is_data_is_not_taken_for_a_footer():
    assert len(points(CLEAN + "Total Recall,4,5\n").X) == 4
    assert points(CLEAN + "d,,\n").gaps.tolist() == [1, 1]


def test_a_shared_name_is_chosen_by_number():
    with pytest.raises(ValueError, match="Columns 2 and 3"):
        points(SPELLINGS["duplicate names"], columns=["size"])
    assert points(SPELLINGS["duplicate names"], columns=["3"]).titles == ["size (column 3)"]


def test_identifiers_dates_labels_and_constants_are_carried_unless_chosen():
    text = "n,CustomerID,agent,year,when,class,site,number of rooms,heat index,paid\n" + "".join(
        f"{12 - i},{i * i},00{i % 3},{2000 + i % 4},{45000 + 3 * i},"
        f"{i % 2},5,{i % 5},{i}.5,{i * i}\n"
        for i in range(12)
    )
    assert points(text).titles == ["number of rooms", "heat index", "paid"]
    assert points(text, columns=["year,agent"]).titles == ["agent", "year"]


@pytest.mark.parametrize(("unit", "offset"), [(1e-200, 0), (1e200, 0), (1, 1.7e9)])
def test_scaling_survives_any_magnitude(unit, offset):
    found = points(column(*(value * unit + offset for value in (1, 1, 5, 5))))
    assert found.standardised(found.X)[:, 0] == pytest.approx([-1, -1, 1, 1])


@given(st.lists(st.text(' ,;\t"\r\né0=', max_size=6), min_size=2, max_size=6))
def test_any_text_is_written_back_as_it_was_read(cells):
    rows = [["x", "note"], *([str(i), cell] for i, cell in enumerate(cells))]
    source, result = io.StringIO(), io.BytesIO()
    csv.writer(source).writerows(rows)
    table = read_table("t.csv", source.getvalue().encode())
    write_csv(table, np.zeros(table.rows, dtype=int), result)
    written = csv.reader(io.StringIO(result.getvalue().decode(), newline=""))
    assert [row[:-1] for row in written] == rows
