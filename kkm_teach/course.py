"""The learner's own copy of the course: where it lives, and how it is brought up to date."""

import json
import os
from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import Path

from kkm_teach.files import replacing

MANIFEST = ".kkm-course.json"
FORMAT = 1
FOLDER_VARIABLE = "KKM_COURSE"


def shipped_notebooks() -> list[Path]:
    """The lessons: inside the package when it comes from a wheel, beside it in a checkout."""
    package = Path(__file__).parent
    folder = (
        package / "notebooks" if (package / "notebooks").is_dir() else package.parent / "notebooks"
    )
    return sorted(folder.glob("*.ipynb"))


def course_folder() -> Path:
    """$KKM_COURSE, else the course folder that we are in, else ~/kkm-course."""
    if named := os.environ.get(FOLDER_VARIABLE):
        return Path(named)
    here = Path.cwd()
    marked = (folder for folder in (here, *here.parents) if (folder / MANIFEST).is_file())
    return next(marked, Path.home() / "kkm-course")


@dataclass
class Update:
    """Lessons that were written, and newer editions that were put beside a learner's own."""

    written: list[Path] = field(default_factory=list)
    beside: list[Path] = field(default_factory=list)


def update_course(folder: Path) -> Update:
    """Copy in the lessons. A file is replaced only if it is, byte for byte, one we wrote."""
    folder.mkdir(parents=True, exist_ok=True)
    delivered = _read_manifest(folder / MANIFEST)
    update = Update()
    for lesson in shipped_notebooks():
        content, target = lesson.read_bytes(), folder / lesson.name
        edition, previous = _digest(content), delivered.get(lesson.name)
        present = _digest(target.read_bytes()) if target.exists() else None
        if present != edition and present in (None, previous):
            update.written.append(_write(target, content))
        elif edition not in (present, previous):
            newer = target.with_stem(f"{target.stem}.new-{edition[:6]}")
            if not newer.exists():
                update.beside.append(_write(newer, content))
        delivered[lesson.name] = edition
    manifest = json.dumps({"format": FORMAT, "delivered": delivered}, indent=1)
    _write(folder / MANIFEST, manifest.encode())
    return update


def _read_manifest(path: Path) -> dict[str, str]:
    if not path.exists():
        return {}
    try:
        manifest = json.loads(path.read_bytes())
        version, delivered = manifest["format"], dict(manifest["delivered"])
    except (ValueError, KeyError, TypeError):
        raise ValueError(
            f"{path} is damaged. Delete it and try again; your notebooks are safe."
        ) from None
    if version != FORMAT:
        raise ValueError(f"{path} was written by a newer kkm_teach. Please upgrade.")
    return delivered


def _digest(content: bytes) -> str:
    return sha256(content).hexdigest()


def _write(path: Path, content: bytes) -> Path:
    with replacing(path) as draft:
        draft.write_bytes(content)
    return path
