"""The file that a job writes."""

import os
import sys
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from .job import JobError

SAVE_FILES = ("snapshot", "journal", "lock")
WRITE_BITS = 0o222


@contextmanager
def open_output(path: Path | None, inputs: list[Path]) -> Iterator[BinaryIO]:
    """A file takes the place of its path only when it is complete and on the disk."""
    if path is None:
        yield sys.stdout.buffer
    elif path.exists() and not path.is_file():
        with path.open("wb") as device:
            yield device
    else:
        _check(path, inputs)
        draft = path.resolve().with_name(f".speleo-{uuid.uuid4().hex}")
        try:
            file = draft.open("xb")
        except OSError as error:
            raise JobError(f"cannot write {path}: {error.strerror}") from error
        try:
            with file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path.resolve())
        finally:
            draft.unlink(missing_ok=True)


def _check(path: Path, inputs: list[Path]) -> None:
    for folder in path.resolve().parents:
        if sum((folder / name).is_file() for name in SAVE_FILES) >= 2:
            raise JobError(f"{path} is inside the save {folder}; choose a place outside it")
    if path.exists() and any(path.samefile(source) for source in inputs):
        raise JobError(f"{path} is the job's own input; choose another output")
    if path.exists() and not path.stat().st_mode & WRITE_BITS:
        raise JobError(f"{path} is read-only")
