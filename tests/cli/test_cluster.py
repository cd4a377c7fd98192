"""`kkm cluster` from end to end: formats, options, outputs and refusals."""

import csv
import io
import os
import subprocess
import sys
from dataclasses import dataclass
from datetime import date
from decimal import Decimal

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from PIL import Image

from kkm_teach.cli import main
from kkm_teach.datasets import blobs, rings
from kkm_teach.derivation.partitions import same_partition
from kkm_teach.tables import points, reading, table, writing

CLEAN = "name,size,cost\na,1.5,1200\nb,1.25,1100\nc,1.75,1300\nd,8.5,9100\ne,8.25,9400\nf,9,9250\n"
HALVES = list("000111")


@dataclass
class Run:
    code: int
    out: str
    err: str

    @property
    def rows(self):
        assert self.code == 0, self.err
        return list(csv.reader(io.StringIO(self.out, newline="")))

    @property
    def clusters(self):
        return [row[-1] for row in self.rows[1:]]


@pytest.fixture
def kkm(tmp_path, capsys, monkeypatch):
    """Run the command on a file name, or on text that is saved as data.csv."""
    monkeypatch.chdir(tmp_path)

    def run(source, *options, k=2):
        if "\n" in source:
            (tmp_path / "data.csv").write_bytes(source.encode())
            source = "data.csv"
        code = main(["cluster", source, "-k", str(k), *options])
        return Run(code, *capsys.readouterr())

    return run


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)


def test_every_cell_comes_back_as_typed(kkm):
    text = (
        'id,price,when, note \n007,"1,50",1/2/24,"says ""hi"""\n'
        '008,"1,60",2024-02-01,"two\nlines"\n'
        '009,"9,00",1 Feb, é \n010,"9,10",,NA\n'
    )
    run = kkm(text)
    assert [row[:-1] for row in run.rows] == list(csv.reader(io.StringIO(text)))
    assert run.out.startswith('id,price,when, note ,cluster\n007,"1,50",1/2/24,')
    assert run.clusters == list("0011")


def test_the_report_names_columns_scaling_width_method_and_sizes(kkm):
    report = kkm(CLEAN, "--gamma", "0.125").err
    for words in ("used: size, cost", "name (text)", "deviation 1", "sigma = 2 ", "exact", "3 in"):
        assert words in report


def test_rows_with_missing_values_are_kept_and_counted(kkm):
    run = kkm(CLEAN.replace("1.25", "n/a").replace("\ne,", "\n,,\ne,"))
    assert run.clusters == ["0", "", "0", "1", "", "1", "1"]
    assert "2 rows kept with an empty cluster (size: 2, cost: 1)" in run.err
    assert kkm(CLEAN.replace("1.25", ""), "--labels-only").out == 'cluster\n0\n""\n0\n1\n1\n1\n'


def test_an_existing_cluster_column_is_kept_but_not_used(kkm):
    again = kkm(kkm(CLEAN, k=5).out)
    assert again.rows[0] == ["name", "size", "cost", "cluster", "cluster_2"]
    assert again.clusters == HALVES and "used: size, cost\n" in again.err


def test_every_format_gives_the_same_partition(kkm):
    X, truth = blobs(60, noise=0.15)
    frame = pd.DataFrame(X * [1, 1000], columns=["x", "y"])
    frame.to_csv("t.csv", index=False)
    frame.to_csv("t.TSV", sep="\t")
    frame.to_excel("t.xlsx", index=False)
    frame.to_parquet("t.parquet")
    frame.astype(str).to_parquet("text.parquet")
    np.savetxt("t.txt", frame, header="x y")
    np.save("t.npy", frame)
    np.save("odd.npy", np.asfortranarray(frame).astype(">f2"))
    for name in sorted(os.listdir()):
        assert kkm(name, k=3).clusters == list(map(str, truth)), name


@pytest.mark.parametrize(
    ("options", "said", "right"),
    [
        ([], "rbf", True),
        (["--kernel", "graph"], "graph", True),
        (["--kernel", "linear"], "linear", False),
        (["--approximation", "nystroem"], "Nystroem", True),
        (["--approximation", "fourier"], "Fourier", True),
        (["--approximation", "none", "--gamma", "0.001"], "exact", False),
    ],
)
def test_rings_need_a_kernel_of_the_right_width(kkm, options, said, right):
    X, truth = rings(400)
    np.save("rings.npy", X)
    run = kkm("rings.npy", *options)
    assert said in run.err and same_partition(run.clusters, truth) == right


def test_scaling_and_the_choice_of_columns_decide_the_split(kkm):
    text = "a,b,Big\n0,0,0\n0,0,500\n0,0,10\n1,1,490\n1,1,20\n1,1,510\n"
    assert kkm(text).clusters == HALVES
    assert kkm(text, "--scale", "none").clusters == list("010101")
    assert kkm(text, "--columns", "BIG").clusters == list("010101")
    assert kkm(text, "--ignore", "1,b").clusters == list("010101")


def test_a_seed_is_fixed_unless_another_is_given(kkm):
    np.save("noise.npy", np.random.default_rng(0).random((200, 5)))
    command = ["noise.npy", "--approximation", "fourier"]
    assert kkm(*command).out == kkm(*command).out != kkm(*command, "--seed", "1").out


def test_a_workbook_with_a_cover_sheet_a_title_and_a_total(kkm):
    rows = [[None, "007", date(2024, 2, 1), 1.234], [None, "008", None, "#N/A"]]
    rows += [[None, "009", None, 9], [None, "010", None, 1.111], [None, "Total", None, 11.345]]
    data = [["Survey"], [], [None, "id", "day", "size"], *rows]
    workbook("b.xlsx", Cover=[["Read me"]], Data=data, More=[["x"], [1], [7]])
    assert kkm("b.xlsx").out == (
        "id,day,size,cluster\n007,2024-02-01,1.234,0\n008,,#N/A,\n009,,9,1\n010,,1.111,0\n"
        "Total,,11.345,\n"
    )
    assert kkm("b.xlsx", "--sheet", "more").out == "x,cluster\n1,0\n7,1\n"
    assert "Cover, Data, More" in kkm("b.xlsx", "--sheet", "Less").err


def test_parquet_columns_of_every_kind_are_carried(kkm):
    columns = {
        "x": [Decimal("1.50"), Decimal("9.00"), None],
        "id": [2**62 + 1, 5, 6],
        "tags": [["a", "b"], [], None],
        "kind": pa.array(["u", "v", "u"]).dictionary_encode(),
        "day": [date(2024, 2, 1)] * 3,
        "ok": [True, False, None],
        "nothing": [None] * 3,
    }
    pq.write_table(pa.table(columns), "t.parquet")
    run = kkm("t.parquet")
    assert run.rows[1] == ["1.50", str(2**62 + 1), '["a", "b"]', "u", "2024-02-01", "true", "", "0"]
    assert run.clusters == ["0", "1", ""]


def test_text_never_becomes_a_formula_on_the_way(kkm):
    cells = ["=1+1", "@SUM(A1)", "-$5", "+44 20 7946"]
    frame = pd.DataFrame({"=note": cells, "x": [-1, -2, 8, 9]})
    frame.to_parquet("t.parquet")
    frame.to_csv("t.csv", index=False)
    typed, escaped = ["=note", *cells], ["'=note", "'=1+1", "'@SUM(A1)", *cells[2:]]
    for arguments, expected in [
        (["t.parquet"], escaped),
        (["t.parquet", "--formulas", "keep"], typed),
        (["t.csv"], typed),
        (["t.csv", "--formulas", "escape"], escaped),
    ]:
        run = kkm(*arguments)
        assert [row[0] for row in run.rows] == expected
        assert run.rows[1][1] == "-1" and "3 cells" in run.err


@pytest.mark.parametrize("names", [[r"$\oops{$"], [r"$\oops{$", "<b>値</b>"], ["a", "b", "c"]])
def test_plots_show_column_names_as_text(kkm, tmp_path, names):
    X, _ = blobs(30, np.eye(3)[:, : len(names)])
    text = pd.DataFrame(X, columns=names).to_csv(index=False)
    assert kkm(text, "--plot", "p.png", "-o", "out.tsv").out == ""
    assert (tmp_path / "out.tsv").read_text("utf-8").startswith("\t".join([*names, "cluster"]))
    colours = {tuple(pixel) for pixel in np.array(Image.open("p.png"))[::2, ::2, :3].reshape(-1, 3)}
    assert {(0, 114, 178), (213, 94, 0)} <= colours


@pytest.mark.parametrize("option", ["-o", "--plot"])
@pytest.mark.parametrize("link", [None, os.symlink, os.link])
def test_the_input_is_never_overwritten(kkm, tmp_path, option, link):
    (tmp_path / "data.csv").write_text(CLEAN)
    if link:
        link("data.csv", "other.png")
    run = kkm("data.csv", option, "other.png" if link else str(tmp_path / "data.csv"))
    assert run.code == 2 and "overwrite the input" in run.err
    assert (tmp_path / "data.csv").read_text() == CLEAN


def test_standard_output_cannot_be_appended_to_the_input(tmp_path):
    (path := tmp_path / "data.csv").write_text(CLEAN)
    with path.open("a") as file:
        command = [sys.executable, "-m", "kkm_teach", "cluster", path, "-k", "2"]
        assert subprocess.run(command, stdout=file).returncode == 2
    assert path.read_text() == CLEAN


def test_a_failure_while_writing_leaves_the_old_output_and_nothing_else(kkm, tmp_path, monkeypatch):
    def disk_full(*_):
        raise OSError("No space left on device")

    (tmp_path / "out.csv").write_text("old")
    monkeypatch.setattr(writing, "_line_ends", disk_full)
    assert kkm(CLEAN, "-o", "out.csv", "--plot", "p.png").code == 2
    assert sorted(os.listdir()) == ["data.csv", "out.csv"]
    assert (tmp_path / "out.csv").read_text() == "old"


@pytest.mark.parametrize(
    ("source", "options", "said"),
    [
        ("absent.csv", [], "no file absent.csv"),
        (".", [], "is a folder"),
        (CLEAN, ["-k", "7"], "6 rows with no missing value cannot fill 7"),
        (CLEAN, ["-o", "nowhere/out.csv"], "does not exist"),
        (CLEAN, ["-o", "out.xlsx"], "name it out.csv"),
        (CLEAN, ["-o", "p.png", "--plot", "p.png"], "same file"),
        (CLEAN, ["--plot", "p.doc"], ".png, .svg, .pdf"),
        (CLEAN, ["--kernel", "linear", "--gamma", "1"], "has no gamma"),
        (CLEAN, ["--kernel", "graph", "--approximation", "nystroem"], "exact only"),
        (CLEAN, ["--kernel", "poly", "--approximation", "fourier"], "needs --kernel rbf"),
        (CLEAN, ["--columns", "sise"], "Did you mean 'size'?"),
        (CLEAN, ["--columns", "name"], "holds no numbers"),
        (CLEAN, ["--encoding", "klingon"], "no text encoding"),
    ],
)
def test_bad_requests_get_a_message_and_no_output(kkm, source, options, said):
    run = kkm(source, *options)
    assert (run.code, run.out) == (2, "") and said in run.err
    assert set(os.listdir()) <= {"data.csv"}


@pytest.mark.parametrize("name", ["t.xlsx", "t.parquet", "t.npy"])
def test_a_damaged_file_is_named_as_such(kkm, tmp_path, name):
    (tmp_path / name).write_text(CLEAN)
    assert "not a readable" in kkm(name).err


def test_limits_are_refusals(kkm, monkeypatch):
    workbook("far.xlsx", Data=[["x"], [1], {"XFD": 1}, *[[2]] * 1000])
    assert "XFD1003, past the limit" in kkm("far.xlsx").err
    np.save("wide.npy", np.zeros((2, 10_001)))
    assert "rows and columns swapped" in kkm("wide.npy").err
    np.save("long.npy", np.zeros(100_001))
    assert "limited to 100,000 rows" in kkm("long.npy", "--approximation", "none").err
    np.save("objects.npy", np.array([{}, {}]))
    assert "not a readable" in kkm("objects.npy").err
    monkeypatch.setattr(reading, "MOST_BYTES", 10)
    assert "Convert it to Parquet" in kkm(CLEAN).err


@pytest.mark.parametrize("name", ["t.npy", "t.parquet", "t.csv"])
def test_a_long_sorted_table_is_fitted_on_a_sample_and_labelled_in_batches(kkm, monkeypatch, name):
    monkeypatch.setattr(table, "BATCH_CELLS", 256)
    monkeypatch.setattr(points, "MOST_CELLS", 200)
    X, truth = blobs(3000, noise=0.1)
    X[2990, 1] = np.nan

    def saved():
        np.save("t.npy", X)
        pd.DataFrame(X, columns=["x", "y"]).to_parquet("t.parquet", row_group_size=700)
        pd.DataFrame(X, columns=["x", "y"]).to_csv("t.csv", index=False)
        return name

    run = kkm(saved(), "--gamma", "1", k=3)
    assert run.clusters == ["" if i == 2990 else str(k) for i, k in enumerate(truth)]
    assert [float(row[0]) for row in run.rows[1:]] == X[:, 0].tolist()
    assert "random sample of 100 rows" in run.err and "1 row kept" in run.err
    assert "Nystroem" in run.err
    X[2995, 0] = np.inf
    run = kkm(saved(), k=3)
    assert run.out == "" and ("Line 2997" if name == "t.csv" else "Row 2995") in run.err


def test_help_loads_nothing_heavy():
    code = "import sys, kkm_teach.cli; print({'numpy', 'pyarrow', 'sklearn'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
