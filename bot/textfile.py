"""Reading a text file that a person names."""

from pathlib import Path

from bot.errors import BadInputError


def read_text(path: Path, most_bytes: int) -> str:
    try:
        if path.stat().st_size > most_bytes:
            raise BadInputError(f"{path}: larger than the limit of {most_bytes // 1_000_000} MB")
        return path.read_text("utf-8-sig")
    except OSError as error:
        raise BadInputError(f"{path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise BadInputError(f"{path}: not UTF-8 text; save it as UTF-8") from None
