"""Files that a command writes. None takes the place of anything but that command's own earlier output."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import IO

from bot.core.data_folder import OURS
from bot.core.errors import BadInputError
from bot.core.settings import Settings


def check_target(settings: Settings, file: Path, kind: str, is_ours: Callable[[Path], bool]) -> None:
    target, home = file.resolve(), settings.daybook_home.resolve()
    try:
        if file.is_dir() or not file.parent.is_dir():
            raise BadInputError(f"{file} cannot be written: name a file in a folder that exists.")
        if any(path.parent == home and any(map(path.match, OURS)) for path in (target, *target.parents)):
            raise BadInputError(f"{file} is one of Daybook's own data files, so it was left alone.")
        if file.is_file() and file.stat().st_size and not is_ours(file):
            raise BadInputError(f"{file} exists and is not {kind}, so it was left alone.")
    except OSError as error:
        raise BadInputError(f"{file} cannot be written: {error.strerror}") from None


@contextmanager
def whole_file(file: Path) -> Iterator[IO[bytes]]:
    """Private to its owner. An earlier file of that name is replaced only by a whole one."""
    if file.exists() and not file.is_file():  # a pipe, or /dev/stdout
        with file.open("wb") as stream:
            yield stream
        return
    file = file.resolve()
    with NamedTemporaryFile(
        dir=file.parent, prefix=f"{file.name}.", suffix=".partial", delete_on_close=False
    ) as partial:
        yield partial
        partial.flush()
        os.fsync(partial.fileno())
        Path(partial.name).replace(file)
