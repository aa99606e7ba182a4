"""How hot loops are compiled: once for an installation, and again when their sources change.

A built-in strategy keeps its working state in a NamedTuple. Compiled code can call that tuple's
methods (see `compiled_method`) just as Python calls a plug-in's, so one source serves both.
"""

import re
from collections.abc import Callable
from functools import cache, wraps
from pathlib import Path
from typing import Any, cast

import numba.extending

from screensim.strategies.jit_cache import cache_on_disk

_numba: Any = numba  # Its type stubs leave out the options that are used here.
_STRATEGIES = Path(__file__).parent
_IMPORT = re.compile(r"^from screensim\.strategies\.([\w.]+) import", re.MULTILINE)


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a function. Arithmetic keeps its written order, so equal records score equally."""
    return _compile(function, fastmath={"contract"}, _nrt=True)


def lean_kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """A `kernel` that counts no references, which for a large state costs more than the work.

    It may not allocate or return an array, nor call a kernel that returns one.
    """
    return _compile(function, fastmath={"contract"}, _nrt=False)


def inner_kernel[Function: Callable[..., Any]](
    function: Function, inline: bool = False
) -> Function:
    """A `lean_kernel` that only other kernels call. Having no Python entry, it compiles quickly."""
    options = {
        "_nrt": False,
        "no_cpython_wrapper": True,
        "no_cfunc_wrapper": True,
        "forceinline": inline,
    }
    return cast(
        Function, _numba.njit(error_model="numpy", fastmath={"contract"}, **options)(function)
    )


def inline_kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """An `inner_kernel` for work so brief that copying a large state to call it would show."""
    return inner_kernel(function, inline=True)


def vector_kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a function whose sums and maxima may be reordered to vectorise. No NaN or inf."""
    return _compile(function, fastmath=True, _nrt=True)


def generic_kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a function that calls the methods of any strategy's state, as a `lean_kernel`."""
    return _compile(function, sources=frozenset(_STRATEGIES.rglob("*.py")), _nrt=False)


@_numba.extending.intrinsic
def fence(_context: Any) -> Any:
    """In a kernel, keep reads and writes on their own side of this, as other threads see them."""

    def emit(_target: Any, builder: Any, _signature: Any, _arguments: Any) -> None:
        builder.fence("acq_rel")

    return numba.types.none(), emit


def compiled_method(prototype: Callable[..., Any]) -> None:
    """Let compiled code call this method on any NamedTuple that has one like it."""

    @wraps(prototype)
    def find(self: Any, *args: Any) -> Any:
        return getattr(self.instance_class, prototype.__name__, None)

    # Inlined, since each layer of calls would make LLVM optimise the whole solver again.
    name, tuples = prototype.__name__, numba.types.BaseNamedTuple
    _numba.extending.overload_method(tuples, name, strict=False, inline="always")(find)


def _compile[Function: Callable[..., Any]](
    function: Function, sources: frozenset[Path] = frozenset(), **options: Any
) -> Function:
    options |= {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
    compiled = _numba.njit(**options)(function)
    source = Path(function.__code__.co_filename)
    cache_on_disk(compiled, (sources or _imported_by(source)) | {source})
    return cast(Function, compiled)


@cache
def _imported_by(source: Path) -> frozenset[Path]:
    names = _IMPORT.findall(source.read_text(encoding="utf-8"))
    paths = [_STRATEGIES / f"{name.replace('.', '/')}.py" for name in names]
    direct = frozenset(path for path in paths if path.exists())
    return direct.union(*map(_imported_by, direct))
