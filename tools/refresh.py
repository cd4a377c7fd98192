"""Run notebooks and save their outputs: python -m tools.refresh notebooks/03_*.ipynb"""

import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
from nbclient import NotebookClient

from kkm_teach.course import FOLDER_VARIABLE
from kkm_teach.files import replacing

METADATA = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python", "pygments_lexer": "ipython3"},
}


def refresh(path: Path) -> None:
    notebook = nbformat.read(path, as_version=4)
    with TemporaryDirectory() as elsewhere:
        NotebookClient(
            notebook,
            record_timing=False,
            store_widget_state=False,
            coalesce_streams=True,
            resources={"metadata": {"path": elsewhere}},
        ).execute(env=os.environ | {FOLDER_VARIABLE: elsewhere})
    notebook.metadata = nbformat.from_dict(METADATA)
    with replacing(path) as draft:
        nbformat.write(notebook, draft)


if __name__ == "__main__":
    for name in sys.argv[1:]:
        refresh(Path(name))
