"""The files that a study wrote beside its store. It lists them, and touches no other."""

import json
import shutil
import tempfile
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock

from screensim.errors import ScreensimError
from screensim.simulator.features.cache import path_digest
from screensim.simulator.files import atomic_path
from screensim.simulator.study.store.migration import format_1_outputs
from screensim.simulator.study.store.store import PART_FILE

_LIST = "store/screensim-outputs.json"
_PROBLEMS = "review,setup,kind,reason"


class Outputs:
    """A file is ours while it has a listed checksum, and is none of the command's `inputs`."""

    def __init__(self, out: Path) -> None:
        if out.exists() and not out.is_dir():
            raise ScreensimError(f"out: {out} is a file, not a folder.")
        self.out, self.inputs = out, set[Path]()

    def protect(self, inputs: Iterable[str]) -> None:
        self.inputs |= {Path(path).resolve() for path in inputs}

    def require_free(self, names: Iterable[str]) -> None:
        listed = self._listed()
        if taken := [name for name in names if not self._is_free(name, listed)]:
            raise ScreensimError(f"out: {self._in_the_way(taken)}")

    @contextmanager
    def writing(self, replaces: Collection[str] = ()) -> Iterator[Path]:
        """A scratch folder, whose files move to `out` if the block succeeds.

        Our earlier files that match a pattern in `replaces` go, if there is no new one. It holds
        a lock, so that of two commands the last to finish writes the tables of both.
        """
        (self.out / "store").mkdir(parents=True, exist_ok=True)
        with (
            FileLock(self.out / "store/.screensim.lock"),
            tempfile.TemporaryDirectory(prefix=".partial-", dir=self.out) as folder,
        ):
            yield Path(folder)
            self._move_in(Path(folder), replaces)

    def _move_in(self, scratch: Path, replaces: Collection[str]) -> None:
        listed = self._listed()
        files = [path for path in sorted(scratch.rglob("*")) if path.is_file()]
        made = {path.relative_to(scratch).as_posix(): [path_digest(path)] for path in files}
        new = {name: sums for name, sums in made.items() if self._is_free(name, listed)}
        # Both checksums stand while a file is replaced, in case the command is killed.
        self._save(listed | {name: listed.get(name, []) + sums for name, sums in new.items()})
        for name in new:
            if listed.get(name) == []:
                self._keep_copy(name)
            (self.out / name).parent.mkdir(parents=True, exist_ok=True)
            (scratch / name).replace(self.out / name)
        for name in listed.keys() - made.keys():
            if (
                any(map(Path(name).match, replaces))
                and listed[name]
                and self._is_free(name, listed)
            ):
                (self.out / name).unlink(missing_ok=True)
                del listed[name]
        self._save(listed | new)
        if taken := sorted(made.keys() - new.keys()):
            raise ScreensimError(
                f"{self._in_the_way(taken)} The results are kept, and `screensim report` writes it."
            )

    def _listed(self) -> dict[str, list[str]]:
        """Each file's checksums. There are none for one that a study of format 1 wrote."""
        with suppress(OSError, ValueError):
            listed = json.loads((self.out / _LIST).read_bytes())
            inside = [name for name in listed if not Path(name).anchor and ".." not in name]
            return {name: listed[name] for name in inside}
        return {
            name: [path_digest(self.out / name)] * _lists_problems(self.out / name)
            for name in format_1_outputs(self.out)
        }

    def _is_free(self, name: str, listed: dict[str, list[str]]) -> bool:
        path = self.out / name
        if not (path.exists() or path.is_symlink()):
            return True
        if name not in listed or not path.is_file() or path.resolve() in self.inputs:
            return False
        return not listed[name] or path_digest(path) in listed[name]

    def _keep_copy(self, name: str) -> None:
        """Without a checksum, nothing shows that the user has not edited it."""
        if (self.out / name).exists():
            with atomic_path(self.out / "store/replaced" / name) as copy:
                shutil.copyfile(self.out / name, copy)

    def _save(self, listed: dict[str, list[str]]) -> None:
        with atomic_path(self.out / _LIST) as scratch:
            scratch.write_text(json.dumps(listed, indent=1), encoding="utf-8")

    def _in_the_way(self, names: list[str]) -> str:
        more = f" and {len(names) - 1} more" if names[1:] else ""
        return (
            f"{self.out / names[0]}{more} would be overwritten, and is not as screensim wrote it. "
            "Move it, or give another out."
        )


def is_output(path: Path) -> bool:
    """Whether a study wrote this file, even if it has been edited since."""
    folders = [folder for folder in path.absolute().parents[:3] if (folder / "store").is_dir()]
    return bool(PART_FILE.fullmatch(path.name)) or any(
        path.absolute().relative_to(folder).as_posix() in Outputs(folder)._listed()
        for folder in folders
    )


def _lists_problems(path: Path) -> bool:
    """Such a table must go once it is empty, and its heading tells it from a user's."""
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        return file.readline(100).strip() == _PROBLEMS
