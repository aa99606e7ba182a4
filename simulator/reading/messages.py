"""What the readers' errors have in common."""

from collections.abc import Iterator
from contextlib import contextmanager

from screensim.errors import ScreensimError


@contextmanager
def naming(source: str) -> Iterator[None]:
    """Put the file's name before any error."""
    try:
        yield
    except ScreensimError as error:
        raise type(error)(f"{source}: {error}") from None
    except MemoryError:
        raise ScreensimError(f"{source}: there is not enough memory to read it.") from None
