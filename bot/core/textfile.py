"""Reading a text file that a person names."""

from io import BytesIO, TextIOWrapper
from json import detect_encoding
from pathlib import Path

from bot.core.errors import BadInputError


def decoded(content: bytes) -> str:
    """UTF-8 or UTF-16, with any line ends. Raises UnicodeDecodeError: nothing tells one code page from another."""
    return TextIOWrapper(BytesIO(content), detect_encoding(content)).read()


def read_text(path: Path, most_bytes: int) -> str:
    try:
        with path.open("rb") as file:
            content = file.read(most_bytes + 1)  # a pipe has no size to ask for
        if len(content) > most_bytes:
            raise BadInputError(f"{path}: larger than the limit of {most_bytes // 1_000_000} MB")
        return decoded(content)
    except OSError as error:
        raise BadInputError(f"{path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise BadInputError(f"{path}: not UTF-8 or UTF-16 text. It may be ANSI (CP949); save it as UTF-8") from None
