from datetime import datetime

import pytest

from kkm_teach.course import course_folder
from kkm_teach.labs import upload
from kkm_teach.labs.upload import UploadLab

pytestmark = pytest.mark.filterwarnings("error")
TABLE = "id;<b>size</b>;$\\cost{$\n007;1,5;10\n008;1,6;11\n009;;12\n010;9,0;90\n011;9,1;95\n"


def uploaded(content, name="mine.csv"):
    lab = UploadLab(N=2)
    about = {"name": name, "type": "", "size": len(content), "last_modified": datetime(2024, 1, 1)}
    lab.controls["file"].value = [about | {"content": memoryview(content)}]
    return lab


def test_an_upload_is_clustered_described_as_text_and_saved_without_overwriting():
    lab = uploaded(TABLE.encode())
    assert lab.caption.get_text().startswith("4 of 5 rows in 2 clusters")
    assert "&lt;b&gt;size" in lab.account.value and "<b>" not in lab.account.value
    lab.save()
    lab.controls["N"].value = 8
    assert "in 4 clusters" in lab.caption.get_text()
    lab.save()
    first, second = sorted(course_folder().glob("mine_clusters_*.csv"))
    assert first.read_text().splitlines()[1:4] == ['007,"1,5",10,0', '008,"1,6",11,0', "009,,12,"]
    assert second.read_text() != first.read_text()


def test_the_choice_of_columns_is_followed():
    lab = UploadLab(columns="body_mass_g, YEAR")
    assert "Columns used: body_mass_g, year" in lab.account.value
    lab.controls["columns"].value = "weight"
    assert "There is no column" in lab.account.value


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (TABLE.replace("9,0", "$x$").encode(), "Line 5"),
        (b"\xff\xfe", "not utf-8"),
        (b"x\n5\n5\n", "nothing to split"),
        (b"x\n" + b"1\n" * (upload.MOST_ROWS + 1), "20,000 rows"),
        (b"1" * (upload.MOST_BYTES + 1), "10 MB"),
    ],
    ids=["stray", "encoding", "constant", "long", "large"],
)
def test_a_bad_upload_is_explained_and_the_lab_lives_on(content, said):
    lab = uploaded(content)
    assert said in lab.account.value and "could not" in lab.caption.get_text()
    lab.save()
    assert not list(course_folder().glob("*.csv"))
    lab.controls["file"].value = []
    assert lab.caption.get_text().startswith("342 of 344 rows")
