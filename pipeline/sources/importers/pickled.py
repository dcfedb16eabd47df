"""Reading a pickled `.npy` file as plain lists, without running anything that it names.

NumPy's own constructors are not handed to the file, since they will make an object array out of
any bytes. Stand-ins take their place, which also reads NumPy 1 and 2 files alike.
"""

import math
import pickle
import re
from collections import OrderedDict
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from pipeline.base.errors import refuse

_MAX_ITEMS = 10_000_000


def read_pickled_array(path: Path) -> list[Any]:
    """Arrays become lists, and NumPy's scalars become Python's."""
    if not path.is_file():
        raise refuse(path, "there is no such file", "Download the keypoints again.")
    with path.open("rb") as file:
        try:
            _skip_header(file)
            content = _Unpickler(file).load()
        except _ForbiddenError as error:
            cause = f"it holds {str(error)!r:.80}, which is neither an array nor a plain container"
            fix = "It was not loaded, since it could run code. Download the keypoints again."
            raise refuse(path, cause, fix) from None
        except Exception as error:  # A damaged pickle can raise anything.
            cause = f"this is not a whole NumPy array of objects ({str(error)!r:.100})"
            raise refuse(path, cause, "Download it again.") from None
    if not isinstance(content, list):
        raise refuse(path, "it holds no array", "Download it again.")
    return content


class _ForbiddenError(Exception):
    pass


def _skip_header(file: BinaryIO) -> None:
    npy = np.lib.format
    read = npy.read_array_header_1_0 if npy.read_magic(file)[0] == 1 else npy.read_array_header_2_0
    if not read(file)[2].hasobject:
        raise ValueError("it holds only numbers")


class _Dtype:
    def __init__(self, code: str, *_: object) -> None:
        if not re.fullmatch(r"[biufOU]\d{0,4}", code):
            raise _ForbiddenError(f"data of type {code}")
        self.code = code
        self.byte_order: Any = "="

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self.byte_order = state[1]

    def decode(self, data: bytes) -> np.ndarray:
        return np.frombuffer(data, np.dtype(self.code).newbyteorder(self.byte_order))


class _Array(list):
    def __setstate__(self, state: tuple[Any, ...]) -> None:
        _, shape, dtype, fortran, data = state
        if math.prod(max(1, length) for length in shape) > _MAX_ITEMS:
            raise ValueError(f"an array has shape {shape}")
        if dtype.code.startswith("O"):
            self[:] = np.fromiter(data, object).reshape(shape).tolist()
        else:
            self[:] = dtype.decode(data).reshape(shape, order="F" if fortran else "C").tolist()


def _from_buffer(data: bytes, dtype: _Dtype, shape: tuple[int, ...], order: str) -> _Array:
    array = _Array()
    array.__setstate__((1, shape, dtype, order == "F", data))
    return array


_STAND_INS: dict[str, Any] = {
    "numpy.ndarray": None,
    "numpy.dtype": _Dtype,
    "numpy.core.multiarray._reconstruct": lambda *_: _Array(),
    "numpy.core.multiarray.scalar": lambda dtype, data: dtype.decode(data).item(),
    "numpy.core.numeric._frombuffer": _from_buffer,
    "_codecs.encode": lambda text, _: text.encode("latin-1"),  # bytes, in pickle protocol 2
    "collections.OrderedDict": OrderedDict,
}


class _Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        known_as = f"{module.replace('numpy._core.', 'numpy.core.')}.{name}"
        if known_as not in _STAND_INS:
            raise _ForbiddenError(f"{module}.{name}")
        return _STAND_INS[known_as]
