"""How the per-tick code is compiled, and the records that hold its state.

`NUMBA_DISABLE_JIT=1` runs the same source as plain Python, for a debugger.
"""

import contextlib
import functools
import hashlib
import inspect
import operator
import os
import pickle
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, ClassVar, Self, TypeVar, cast, get_args, get_origin, get_type_hints

import numba
import numpy as np
import platformdirs
from numba.core.caching import FunctionCache
from numba.core.compiler import Compiler
from numba.core.serialize import dumps
from numba.extending import overload, register_jitable
from numpy.typing import NDArray

Array = NDArray[np.float64]
Indices = NDArray[np.int64]
Function = TypeVar("Function", bound=Callable[..., Any])
Result = TypeVar("Result")

_PACKAGE = "reflex_aif"
_FOLDER = Path(__file__).parent
# `from MODULE import NAMES` or `import NAMES`, anywhere. Parsing every file would slow start-up,
# and a false match in a comment or a string costs at most a needless compilation.
_IMPORT = re.compile(r"(?:from *([\w.]+) *import|import)\b *(\((?:#.*|[^)])*+\)|[^\n;]*)")
_NOT_A_NAME = re.compile(r"#.*|\bas\s+\w+")
# Multiplying and adding may be fused, which is quicker and no less exact.
_OPTIONS = {
    "error_model": "numpy",
    "fastmath": {"contract"},
    "_nrt": False,
    "no_cfunc_wrapper": True,
}
_CACHE_LINE = 64  # bytes
_ENTRIES: dict[tuple[Any, ...], Callable[..., Any]] = {}  # machine code, by function and types


class _CheckedFile:
    """A function's machine code for each signature, in one file that begins with its checksum.

    Numba's own files have none, and garbled machine code can crash or give wrong numbers.
    A file that cannot be used counts as empty, so it is compiled again and replaced.
    """

    def __init__(self, path: Path) -> None:
        self._path = path

    def load(self, key: Any) -> Any:
        return self._read().get(key)

    def save(self, key: Any, code: Any) -> None:
        content = dumps(self._read() | {key: code})
        partial = self._path.with_name(f"{os.urandom(8).hex()}.tmp")
        try:
            partial.write_bytes(hashlib.sha256(content).digest() + content)
            partial.replace(self._path)
        finally:
            partial.unlink(missing_ok=True)

    def flush(self) -> None:
        self._path.unlink(missing_ok=True)

    def _read(self) -> dict[Any, Any]:
        with contextlib.suppress(OSError):
            stored = self._path.read_bytes()
            checksum, content = stored[:32], stored[32:]
            if hashlib.sha256(content).digest() == checksum:
                return cast(dict[Any, Any], pickle.loads(content))
        return {}


class _Cache(FunctionCache):  # type: ignore[misc]
    """Numba's cache, made quick to load from and unable to stop a run."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        name = f"{self._impl.filename_base}.{numba.__version__}.nbc"
        self._cache_file = _CheckedFile(Path(self.cache_path, name))

    def load_overload(self, signature: Any, context: Any) -> Any:
        """Numba would first import all of its compiler, and SciPy.

        That is a third of the start-up, and code that allocates nothing loads without it.
        """
        return self._load_overload(signature, context)

    def save_overload(self, signature: Any, result: Any) -> None:
        with contextlib.suppress(OSError):  # such as a full disk: the next run compiles again
            self._save_overload(signature, result)


class _Unfinished(Compiler):  # type: ignore[misc]
    """Takes a function only as far as LLVM's code, for its callers to include.

    Numba would also optimise it and make its machine code, with all that it calls. That repeats
    the work at every level of a call, and is over half of the time that compiling takes.
    """

    def compile_extra(self, function: Callable[..., Any]) -> Any:
        state = self.state
        state.flags.no_compile = True
        state.library = library = state.targetctx.codegen().create_library(function.__name__)
        library._optimize_final_module = lambda: None
        library._finalize_final_module = lambda: setattr(library, "_finalized", True)
        # Numba knows a function by its entry point, which has to be a built-in of its own.
        result = super().compile_extra(function)._replace(entry_point=[function].copy)
        state.targetctx.insert_user_function(result.entry_point, result.fndesc, [library])
        return result


_INNER = _OPTIONS | {"pipeline_class": _Unfinished}


def compiled(function: Function) -> Function:
    """Compile `function` at its first call, and keep the machine code on disk.

    It may not allocate: without Numba's reference counting, calls are cheap and compile quickly.
    Numba notices a change to the function's own file only, so the cache folder is named after
    that file and all that it imports from this package.
    """
    if numba.config.DISABLE_JIT:
        return function
    users_choice = numba.config.CACHE_DIR
    root = Path(users_choice or platformdirs.user_cache_dir("reflex-aif"))
    numba.config.CACHE_DIR = str(root / _digest(function.__module__))
    try:
        dispatcher = numba.njit(**_OPTIONS)(function)
        with contextlib.suppress(RuntimeError):  # with nowhere to write, each run compiles
            dispatcher._cache = _Cache(function)
        return cast(Function, dispatcher)
    finally:
        numba.config.CACHE_DIR = users_choice


def inner(function: Function) -> Function:
    """Let compiled code call `function`. Called from Python, it runs as plain Python."""
    return cast(Function, register_jitable(**_INNER)(function))


def generic(function: Function, for_types: Callable[..., Callable[..., Any]]) -> Function:
    """Let compiled code call `function`, as whatever `for_types` gives for its arguments' types."""
    overload(function, jit_options=_INNER, strict=False)(for_types)
    return function


def unsigned(index: int) -> int:
    """Spares compiled code the test for a negative index, which slows a tight loop."""
    return index


generic(unsigned, lambda index: lambda index: np.uint64(index))


def bound(function: Callable[..., Result], *arguments: Any) -> Callable[[], Result]:
    """A call of the compiled `function`, always on these same objects.

    Their types are looked up now, which is most of the cost of an ordinary call.
    """
    if numba.config.DISABLE_JIT:
        return functools.partial(function, *arguments)
    kinds = [(a.dtype, a.ndim, a.flags.num) if np.ndim(a) else type(a) for a in arguments]
    if (key := (function, *kinds)) not in _ENTRIES:
        _ENTRIES[key] = cast(Any, function).compile(tuple(map(numba.typeof, arguments)))
    return functools.partial(_ENTRIES[key], *arguments)


@functools.cache
def _digest(module: str) -> str:
    return hashlib.sha256(b"".join(_scan(name)[0] for name in _sources(module))).hexdigest()[:16]


def _sources(module: str) -> list[str]:
    """`module`, and each module of this package that it imports, directly or through others."""
    found, waiting = set(), {module}
    while waiting:
        found.add(name := waiting.pop())
        waiting |= _scan(name)[1] - found
    return sorted(found)


@functools.cache
def _scan(module: str) -> tuple[bytes, set[str]]:
    """A hash of the module's source, and the modules of this package that it imports."""
    file = _files()[module]
    source = file.read_text(encoding="utf-8")
    package = module if file.stem == "__init__" else module.rpartition(".")[0]
    imported = set()
    for origin, names in _IMPORT.findall(source.replace("\\\n", " ")):
        if dots := len(origin) - len(origin.lstrip(".")):
            origin = f"{package.rsplit('.', dots - 1)[0]}.{origin[dots:]}".rstrip(".")
        for name in re.findall(r"[\w.*]+", _NOT_A_NAME.sub("", names)):
            whole = f"{origin}.{name}".lstrip(".")
            imported.add(whole if whole in _files() else origin)
    return hashlib.sha256(source.encode()).digest(), imported & _files().keys()


@functools.cache
def _files() -> dict[str, Path]:
    """The file of each module of this package."""
    files = {}
    for folder, inside, names in os.walk(_FOLDER):
        inside[:] = [name for name in inside if name != "__pycache__"]
        package = _PACKAGE + folder.removeprefix(str(_FOLDER)).replace(os.sep, ".")
        for name in names:
            if name.endswith(".py"):
                files[f"{package}.{name[:-3]}".removesuffix(".__init__")] = Path(folder, name)
    return files


def _field(name: str) -> property:
    return property(operator.itemgetter(name), lambda self, value: self.__setitem__(name, value))


def _aligned(fields: list[Any]) -> np.dtype[Any]:
    """Every field starts on a word, and a large one on a cache line, where vectors load fast."""
    layout: Any = {"names": [], "formats": [], "offsets": [], "aligned": True}
    packed, end = np.dtype(fields or [("unused", int)]), 0
    for name in packed.names or ():
        kind = packed[name]
        start = end + -end % (_CACHE_LINE if kind.itemsize > _CACHE_LINE else 8)
        for key, value in (("names", name), ("formats", kind), ("offsets", start)):
            layout[key].append(value)
        end = start + kind.itemsize
    return cast(np.dtype[Any], np.dtype(layout | {"itemsize": end + -end % 8}))


class Record:
    """A fixed block of memory, declared by annotations, that compiled code reads and writes.

    A field is an `int`, `float` or `bool`, another record, or `Annotated[Array, shape]`, or
    the same with `Indices`.
    `new()` gives a zeroed record in a one-element array, its *box*. Python passes compiled code
    the box, which costs a thirtieth of passing the record itself, and `box[0]` is the record.
    """

    scalar: ClassVar[type]
    layout: ClassVar[np.dtype[Any]]

    def __init_subclass__(cls) -> None:
        fields: list[Any] = []
        for name, kind in get_type_hints(cls, include_extras=True).items():
            if get_origin(kind) is ClassVar:
                continue
            if hasattr(kind, "__metadata__"):
                array, shape = get_args(kind)
                fields.append((name, np.int64 if array == Indices else np.float64, shape))
            else:
                fields.append((name, getattr(kind, "layout", kind)))
        # What Python sees of a record. Properties are ten times as quick as `numpy.record`.
        home = {"__module__": cls.__module__, "__qualname__": f"{cls.__qualname__}.scalar"}
        members = {"__slots__": (), **home, **{f[0]: _field(f[0]) for f in fields}}
        members |= dict(inspect.getmembers(cls, inspect.isfunction))
        cls.scalar = type(cls.__name__, (np.void,), members)
        cls.layout = np.dtype((cls.scalar, _aligned(fields)))

    @classmethod
    def new(cls) -> Sequence[Self]:
        memory = np.zeros(cls.layout.itemsize + _CACHE_LINE, np.uint8)
        return cast(
            Sequence[Self], np.ndarray(1, cls.layout, memory, -memory.ctypes.data % _CACHE_LINE)
        )
