"""A program that copies an EDF file's samples and messages to an .npz file.

It runs in a process of its own, because SR Research's library prints to stdout and can crash on
a damaged file. It calls that library through eyelinkio's bindings, because eyelinkio's own reader
renumbers the samples and so loses the pauses between blocks.
"""

import ctypes
import sys
from array import array

import numpy as np

NO_LIBRARY = 3
_NO_MORE, _MESSAGE, _SAMPLE = 0, 24, 200
_CHECK_AND_MEND = 2


def dump(source: str, target: str) -> None:
    try:
        from eyelinkio.edf import _edf2py as api
    except (ImportError, OSError, AssertionError):
        sys.exit(NO_LIBRARY)
    error = ctypes.c_int()
    file = api.edf_open_file(source.encode(), _CHECK_AND_MEND, 1, 1, ctypes.byref(error))
    if not file or error.value:
        sys.exit(1)
    samples, times_ms, texts = bytearray(), array("d"), []
    while (kind := api.edf_get_next_data(file)) != _NO_MORE:
        if kind == _SAMPLE:
            samples += ctypes.string_at(api.edf_get_float_data(file), ctypes.sizeof(api.FSAMPLE))
        elif kind == _MESSAGE and (event := api.edf_get_float_data(file).contents.fe).message:
            message = event.message.contents
            text = ctypes.string_at(ctypes.addressof(message) + api.LSTRING.c.offset, message.len)
            times_ms.append(event.sttime)
            texts.append(text.decode(errors="replace").strip("\0 \r\n"))
    rows = np.frombuffer(samples, np.dtype(api.FSAMPLE))
    fields = {name: rows[name] for name in ("time", "flags", "gx", "gy", "htype", "hdata")}
    np.savez(target, message_ms=times_ms, message=np.array(texts, dtype=str), **fields)  # type: ignore[arg-type]


if __name__ == "__main__":
    dump(*sys.argv[1:])
