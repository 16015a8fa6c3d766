"""Loads a project that hcl emitted and make built, and calls it on NumPy arrays.

    import hcl_project

    with hcl_project.load("edges.prj") as edges:
        out = edges(img=picture)

This one file needs only NumPy, and may be copied anywhere. docs/calling.md is its manual.
"""

import ctypes
import json
import math
import os
import shutil
import tempfile
import threading
import weakref
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray

__all__ = ["Argument", "Design", "DeviceError", "Field", "Type", "load"]

DESCRIPTION_VERSION = 1
DOUBLE_BITS = 53

Array = NDArray[Any]
Mode = Literal["cpu", "sw_emu", "hw_emu", "hw"]


class DeviceError(RuntimeError):
    """The project could not be loaded, or the host library failed with `status`."""

    def __init__(self, message: str, status: int = 1) -> None:
        super().__init__(message)
        self.status = status


# ---- What the library says of its arguments ----


@dataclass(frozen=True)
class Field:
    name: str
    offset: int  # of its lowest bit
    type: "Type"


@dataclass(frozen=True)
class Type:
    name: str
    kind: Literal["signed", "unsigned", "float", "struct"]
    bits: int
    fraction: int | None  # None unless it is fixed point
    rounding: Literal["down", "half_up", "half_even"]
    saturates: bool
    fields: tuple[Field, ...]

    @property
    def limits(self) -> tuple[int, int]:
        """The least and the greatest of its raw values."""
        if self.kind == "signed":
            return -(1 << self.bits - 1), (1 << self.bits - 1) - 1
        return 0, (1 << self.bits) - 1

    @property
    def raw_dtype(self) -> np.dtype[Any]:
        """Of its raw bits; over 64, these are Python integers."""
        size = next((size for size in (1, 2, 4, 8) if self.bits <= 8 * size), None)
        letter = {"signed": "i", "float": "f"}.get(self.kind, "u")
        return np.dtype(f"{letter}{size}" if size else object)

    @property
    def dtype(self) -> np.dtype[Any]:
        """Of its values; fixed point that a float64 could not hold is made of Fractions."""
        if self.fields:
            return np.dtype([(field.name, field.type.dtype) for field in self.fields])
        if self.fraction is None:
            return self.raw_dtype
        return np.dtype(np.float64 if self.bits <= DOUBLE_BITS else object)


@dataclass(frozen=True)
class Argument:
    name: str
    role: Literal["input", "output", "in-out"]
    shape: tuple[int, ...]
    type: Type

    def __str__(self) -> str:
        return f"{self.name}: {self.type.name}" + "".join(f"[{n}]" for n in self.shape)


def _read_type(entry: Mapping[str, Any]) -> Type:
    fields = tuple(Field(f["name"], f["offset"], _read_type(f)) for f in entry.get("fields", ()))
    narrowing = entry.get("rounding", "down"), entry.get("saturates", False)
    return Type(
        entry["type"], entry["kind"], entry["bits"], entry.get("fraction"), *narrowing, fields
    )


def _read_description(library: ctypes.CDLL, path: Path) -> tuple[str, tuple[Argument, ...]]:
    try:
        first = ctypes.c_char_p.in_dll(library, "hcl_description")
    except ValueError:
        raise DeviceError(f"{path} is not the library of an hcl project") from None
    lines, text = ctypes.pointer(first), list[bytes]()
    while (line := lines[len(text)]) is not None:
        text.append(line)
    described = json.loads(b"\n".join(text).decode(errors="surrogateescape"))
    if described["version"] != DESCRIPTION_VERSION:
        raise DeviceError(
            f"{path} describes itself in version {described['version']}, but this module reads "
            f"version {DESCRIPTION_VERSION}; take both from one release of hcl"
        )
    return described["prefix"], tuple(
        Argument(a["name"], a["role"], tuple(a["shape"]), _read_type(a))
        for a in described["arguments"]
    )


# ---- From values to raw bits ----


@dataclass(frozen=True)
class _Source:
    """The elements, in a row, that were given for an argument or for one of its fields."""

    values: Array
    argument: Argument
    path: str = ""

    def refuse(self, wrong: Array, cause: str) -> None:
        if wrong.any():
            index = int(wrong.argmax())
            place = "".join(f"[{i}]" for i in np.unravel_index(index, self.argument.shape))
            name = f"{self.argument.name}{place}{self.path}"
            raise ValueError(f"{name} is {self.values[index]!s}, which {cause}")

    def wrong_type(self, wanted: str) -> TypeError:
        name = self.argument.name + self.path
        return TypeError(f"'{name}' takes {wanted}, but was given {self.values.dtype}")


def _exact(value: object, source: _Source) -> Fraction | float:
    """A float only if it is not finite."""
    if isinstance(value, float | np.floating):
        return Fraction(*value.as_integer_ratio()) if np.isfinite(value) else float(value)
    if isinstance(value, int | np.integer | np.bool_):
        return Fraction(int(value))
    if isinstance(value, Fraction):
        return value
    raise TypeError(f"'{source.argument.name}{source.path}' takes numbers, but holds {value!r}")


def _round_exactly(value: Fraction | float, rounding: str) -> int | float:
    if isinstance(value, float):
        return value
    if rounding == "half_even":
        return round(value)
    return math.floor(value + Fraction(1, 2) if rounding == "half_up" else value)


def _whole_numbers(source: _Source, type_: Type, fraction: int) -> tuple[Array, Array]:
    """The values times 2^fraction; and those rounded. Python's numbers serve where NumPy's could
    lose a bit."""
    values = source.values
    if values.dtype.kind in "iu" and not fraction:
        return values, values
    is_small = type_.bits <= DOUBLE_BITS and 0 <= fraction < 512
    if is_small and values.dtype.kind != "O" and values.itemsize <= 8:
        with np.errstate(over="ignore", invalid="ignore"):
            scaled = np.ldexp(values.astype(np.float64), fraction)
            whole = np.rint(scaled) if type_.rounding == "half_even" else np.floor(scaled)
            if type_.rounding == "half_up":
                whole += scaled - whole >= 0.5
        return scaled, whole
    exact = [_exact(value, source) for value in values]
    exact = [x if isinstance(x, float) else x * Fraction(2) ** fraction for x in exact]
    rounded = [_round_exactly(x, type_.rounding) for x in exact]
    return np.array(exact, dtype=object), np.array(rounded, dtype=object)


def _saturate(whole: Array, type_: Type) -> Array:
    """NaN gives 0."""
    least, greatest = type_.limits
    if whole.dtype.kind in "iu":
        room = np.iinfo(whole.dtype)
        least, greatest = max(least, room.min), min(greatest, room.max)
    else:
        whole = np.where(whole == whole, whole, 0)
    bounds = [np.array(bound, whole.dtype) for bound in (least, greatest)]
    return np.asarray(np.clip(whole, *bounds))


def _narrow(source: _Source, type_: Type, raw: bool) -> Array:
    """As a store in the design would, but without wrapping or dropping an integer's fraction."""
    scaled, whole = _whole_numbers(source, type_, 0 if raw else type_.fraction or 0)
    if scaled is not whole and (raw or (type_.fraction is None and type_.rounding == "down")):
        source.refuse((scaled != whole) & (whole == whole), "is not a whole number")
    least, greatest = type_.limits
    is_tight = whole.dtype == type_.raw_dtype and type_.bits == 8 * whole.itemsize
    if whole.dtype.kind in "iu" and (
        is_tight or least <= int(whole.min()) <= int(whole.max()) <= greatest
    ):
        return whole.astype(type_.raw_dtype, copy=False)
    held = _saturate(whole, type_)
    if raw or not type_.saturates:
        fraction = 0 if raw else type_.fraction or 0
        is_plain = type_.bits <= DOUBLE_BITS and abs(fraction) < 512
        ends = [str(math.ldexp(n, -fraction) if fraction else n) for n in type_.limits if is_plain]
        cause = f"is outside the range of {type_.name}, {' to '.join(ends)}"
        source.refuse(held != whole, cause.rstrip(", "))
    return held.astype(type_.raw_dtype, copy=False)


def _to_floats(source: _Source, type_: Type) -> Array:
    values = source.values
    if values.dtype.kind == "O":
        exact = [_exact(value, source) for value in values]
        limit = np.finfo(np.float64).max
        too_large = [isinstance(x, Fraction) and abs(x) > float(limit) for x in exact]
        source.refuse(np.array(too_large), f"is outside the range of {type_.name}")
        values = values.astype(np.float64)
    with np.errstate(over="ignore"):
        floats = values.astype(type_.raw_dtype, copy=False)
    if floats is not values:
        source.refuse(np.isinf(floats) & ~np.isinf(values), f"is outside the range of {type_.name}")
    return floats


def _field_sources(source: _Source, type_: Type) -> Iterator[_Source]:
    values, names = source.values, [field.name for field in type_.fields]
    if values.dtype.kind == "c" and len(names) == 2:
        parts = [values.real, values.imag]
    elif sorted(values.dtype.names or ()) == sorted(names):
        parts = [values[name] for name in names]
    else:
        raise source.wrong_type(f"a structured array with the fields {', '.join(names)}")
    for name, part in zip(names, parts, strict=True):
        if part.shape != values.shape:
            raise source.wrong_type("one number in each field")
        yield _Source(part, source.argument, f"{source.path}.{name}")


def _pack_struct(source: _Source, type_: Type) -> Array:
    wide = type_.bits > 64
    packed = np.zeros(len(source.values), object if wide else np.uint64)
    for field, part in zip(type_.fields, _field_sources(source, type_), strict=True):
        bits = _encode(part, field.type, raw=False)
        if field.type.kind == "float":
            bits = bits.view(f"u{bits.itemsize}")
        mask, offset = np.array([(1 << field.type.bits) - 1, field.offset], packed.dtype)
        packed |= (bits.astype(packed.dtype) & mask) << offset
    return packed.astype(type_.raw_dtype, copy=False)


def _encode(source: _Source, type_: Type, raw: bool) -> Array:
    """The raw bits. An array that already holds them is not copied."""
    if type_.fields and not raw:
        return _pack_struct(source, type_)
    if source.values.dtype.kind not in "biufO":
        raise source.wrong_type(f"real numbers for {type_.name}")
    return _to_floats(source, type_) if type_.kind == "float" else _narrow(source, type_, raw)


# ---- From raw bits to values ----


def _field_bits(packed: Array, field: Field) -> Array:
    type_, work = field.type, np.dtype(object if packed.dtype.kind == "O" else np.uint64)
    sign = 1 << type_.bits - 1 if type_.kind == "signed" else 0
    offset, mask, sign_bit = np.array([field.offset, (1 << type_.bits) - 1, sign], work)
    bits: Array = (((packed.astype(work) >> offset) & mask) ^ sign_bit) - sign_bit
    if type_.kind == "float":
        return bits.astype(f"u{type_.bits // 8}").view(type_.raw_dtype)
    return bits.astype(type_.raw_dtype)


def _decode(bits: Array, type_: Type) -> Array:
    if type_.fields:
        values = np.empty(len(bits), type_.dtype)
        for field in type_.fields:
            values[field.name] = _decode(_field_bits(bits, field), field.type)
        return values
    if type_.fraction is None:
        return bits
    if type_.bits <= DOUBLE_BITS:
        return np.asarray(np.ldexp(bits, -type_.fraction, dtype=np.float64))
    step = Fraction(2) ** -type_.fraction
    return np.array([int(value) * step for value in bits], dtype=object)


# ---- The library's arrays ----


def _word_bytes(type_: Type) -> int:
    return (type_.bits + 63) // 64 * 8


def _memory_for_input(value: object, argument: Argument, raw: bool) -> Array:
    type_ = argument.type
    # Lists keep Python's numbers, as NumPy would turn some large integers into floats.
    keeps_dtype = hasattr(value, "__array__") or (type_.fields and not raw)
    given = np.asarray(value, None if keeps_dtype else object)
    if given.shape != argument.shape:
        raise ValueError(
            f"'{argument.name}' has the shape {given.shape}, but the design takes {argument.shape}"
        )
    bits = _encode(_Source(given.reshape(-1), argument), type_, raw)
    if type_.bits > 64:
        size, signed = _word_bytes(type_), type_.kind == "signed"
        words = b"".join(int(n).to_bytes(size, "little", signed=signed) for n in bits)
        return np.frombuffer(bytearray(words), np.uint64)
    if argument.role == "in-out" and np.may_share_memory(bits, given):
        return bits.copy()
    return np.require(bits, requirements=["C", "A"])


def _memory_for_output(argument: Argument) -> Array:
    count, type_ = math.prod(argument.shape), argument.type
    if type_.bits > 64:
        return np.empty(count * _word_bytes(type_) // 8, np.uint64)
    return np.empty(count, type_.raw_dtype)


def _result_in(memory: Array, argument: Argument, raw: bool) -> Any:
    type_ = argument.type
    if type_.bits > 64:
        rows, signed = memory.reshape(math.prod(argument.shape), -1), type_.kind == "signed"
        numbers = [int.from_bytes(row.tobytes(), "little", signed=signed) for row in rows]
        memory = np.array(numbers, dtype=object)
    return (memory if raw else _decode(memory, type_)).reshape(argument.shape)[()]


# ---- Designs ----


class Design:
    """An open device, from `load`. Calls from several threads take turns."""

    def __init__(self, path: Path, binary: Path | None, board: int) -> None:
        library = _open_library(path)
        self.name, self.arguments = _read_description(library, path)

        def function(name: str, result: Any, *parameters: Any) -> Any:
            return ctypes.CFUNCTYPE(result, *parameters)((f"{self.name}_{name}", library))

        pointer, status = ctypes.c_void_p, ctypes.c_int
        self._run = function("run_arrays", status, pointer, pointer)
        self._kernel_ms = function("kernel_ms", ctypes.c_double, pointer)
        self._error = function("error", ctypes.c_char_p)
        self._device, self._lock = pointer(), threading.Lock()
        self.kernel_ms = 0.0  # of the last call, without its transfers
        open_device = function("open", status, pointer, ctypes.c_char_p, ctypes.c_uint)
        file = os.fsencode(binary) if binary else None
        self._require(open_device(ctypes.byref(self._device), file, board))
        self._close = weakref.finalize(self, function("close", status, pointer), self._device)

    def __call__(self, /, *inputs: object, **named: object) -> Any:
        """Returns the one result, or a tuple of several: the in-out arguments and the outputs, in
        the order of `arguments`. The caller's arrays never change."""
        return self._call(inputs, named, raw=False)

    def raw(self, /, *inputs: object, **named: object) -> Any:
        """The same, but fixed point and structs come and go as integers that hold their bits."""
        return self._call(inputs, named, raw=True)

    def close(self) -> None:
        with self._lock:
            self._require(self._close() or 0)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<{self.name}({', '.join(f'{a.role} {a}' for a in self.arguments)})>"

    def _require(self, status: int) -> None:
        if status:
            raise DeviceError(self._error().decode(errors="replace"), status)

    def _bind(self, inputs: tuple[object, ...], named: dict[str, object]) -> dict[str, object]:
        names = [argument.name for argument in self.arguments if argument.role != "output"]
        given = dict(zip(names, inputs, strict=False))
        faults = [f"{len(inputs)} were given"] if len(inputs) > len(names) else []
        faults += [f"'{name}' is none of them" for name in named if name not in names]
        faults += [f"'{name}' was given twice" for name in named if name in given]
        given |= named
        faults += [f"'{name}' is missing" for name in names if name not in given]
        if faults:
            raise TypeError(f"{self.name} takes the inputs ({', '.join(names)}), but {faults[0]}")
        return given

    def _call(self, inputs: tuple[object, ...], named: dict[str, object], raw: bool) -> Any:
        given = self._bind(inputs, named)
        memory = [
            _memory_for_input(given[a.name], a, raw) if a.name in given else _memory_for_output(a)
            for a in self.arguments
        ]
        pointers = (ctypes.c_void_p * len(memory))(*(array.ctypes.data for array in memory))
        with self._lock:
            if not self._close.alive:
                raise DeviceError(f"{self.name} has been closed", 2)
            status = self._run(self._device, pointers)
            _C_LIBRARY.fflush(None)  # the design's prints
            self._require(status)
            self.kernel_ms = self._kernel_ms(self._device)
        results = tuple(
            _result_in(array, argument, raw)
            for array, argument in zip(memory, self.arguments, strict=True)
            if argument.role != "input"
        )
        return results[0] if len(results) == 1 else results


_C_LIBRARY = ctypes.CDLL(None)
_LOADED: dict[Path, tuple[tuple[int, int], ctypes.CDLL]] = {}


def _open_library(path: Path) -> ctypes.CDLL:
    """The system knows a loaded library by its path, so one that was rebuilt gets another."""
    stamp = path.stat().st_ino, path.stat().st_mtime_ns
    try:
        if path not in _LOADED:
            _LOADED[path] = stamp, ctypes.CDLL(str(path))
        elif _LOADED[path][0] != stamp:
            with tempfile.TemporaryDirectory(dir=path.parent) as folder:
                _LOADED[path] = stamp, ctypes.CDLL(shutil.copy(path, folder))
    except OSError as error:
        raise DeviceError(f"cannot load {path}: {error}", 3) from None
    return _LOADED[path][1]


def _find_built(project: Path, mode: Mode, *patterns: str) -> Path:
    for pattern in patterns:
        found = sorted(project.glob(f"build/{pattern}"))
        local = {"cpu", "sw_emu"}
        found = [path for path in found if local & {path.parent.name} == local & {mode}]
        found = [path for path in found if ".link." not in path.name]
        if len(found) > 1:
            raise DeviceError(f"{project} holds several builds; run make clean there, and build it")
        if found:
            return found[0]
    raise DeviceError(f"{project} is not built for the mode '{mode}'; run make {mode} there", 3)


def _tell_runtime(mode: Mode, library: Path) -> None:
    """Vendors' runtimes take the mode from the environment, once in a process."""
    is_amd = library.parent.name == "xrt"
    name = "XCL_EMULATION_MODE" if is_amd else "CL_CONTEXT_MPSIM_DEVICE_INTELFPGA"
    if mode == "hw":
        os.environ.pop(name, None)
        return
    os.environ[name] = "hw_emu" if is_amd else "1"
    if is_amd:
        os.environ["EMCONFIG_PATH"] = str(library.parent)


def _blame_emulator(path: str) -> None:
    """OpenCL's loader passes in silence over a library that does not load."""
    try:
        if path.endswith(".so") and os.path.isfile(path):
            ctypes.CDLL(path)
    except OSError as error:
        own = Path(path).parent.parent / "libstdc++.so.6"
        remedy = f"; start Python with LD_PRELOAD={own}" if "libstdc++" in str(error) else ""
        raise DeviceError(f"cannot load the OpenCL emulator: {error}{remedy}", 3) from None


def load(
    project: str | os.PathLike[str],
    mode: Mode = "sw_emu",
    *,
    binary: str | os.PathLike[str] | None = None,
    board: int = 0,
) -> Design:
    """Opens the project in that folder, after `make MODE`. `binary` is another file to program the
    board with."""
    folder = Path(project).resolve()
    if mode not in ("cpu", "sw_emu", "hw_emu", "hw"):
        raise ValueError(f"the mode is '{mode}', but must be cpu, sw_emu, hw_emu or hw")
    if board < 0:
        raise ValueError(f"the board is {board}, but they are numbered from 0")
    if not (folder / "description.c").is_file():
        raise DeviceError(f"{folder} is not a project that hcl emitted")
    if mode == "sw_emu" and (folder / "host-cpu.h").is_file():  # which has nothing to emulate
        mode = "cpu"
    is_verilog = (folder / "host-verilator.h").is_file()
    if is_verilog and mode == "hw":
        raise DeviceError(f"{folder} has no link to a board; use the mode 'hw_emu'", 3)
    if is_verilog and mode == "sw_emu":  # its source is its RTL
        mode = "hw_emu"
    kind = "trace" if os.environ.get("HCL_WAVEFORM") else "hw_emu"
    library = _find_built(folder, mode, f"{kind if is_verilog else '*'}/lib*.so")
    if mode in ("hw_emu", "hw") and not is_verilog:
        kinds = (f"{mode}/*.{extension}" for extension in ("awsxclbin", "xclbin", "aocx"))
        binary = binary or _find_built(folder, mode, *kinds)
        _tell_runtime(mode, library)
    try:
        return Design(library, Path(binary) if binary else None, board)
    except DeviceError as error:
        if error.status == 3 and mode == "sw_emu":
            _blame_emulator(os.environ.get("OCL_ICD_VENDORS", ""))
        raise
