"""Changes a PyTorch tensor in place with a GLSL kernel, through DLPack and ctypes.

Usage: pytorch.py [PATH_OF_LIBHAL]
"""

import ctypes
import sys
from ctypes import byref, c_char_p, c_uint32, c_uint64, c_void_p

import torch

GLSL = b"""#version 450
layout(local_size_x = 256) in;
layout(binding = 0) buffer Values { float values[]; };
void main() { uint i = gl_GlobalInvocationID.x; values[i] = 2 * values[i] + 1; }
"""
USED_CAPSULE = b"used_dltensor"


class NamedDesc(ctypes.Structure):
    """A device's or a pipeline's description, of which only the first field is set."""

    _fields_ = (("first", c_char_p), ("rest", c_uint64 * 32))


class DispatchDesc(ctypes.Structure):
    _fields_ = (
        ("pipeline", c_void_p),
        ("buffers", ctypes.POINTER(c_void_p)),
        ("unused", c_uint64 * 4),
        ("buffer_count", c_uint32),
        ("rest", c_uint32 * 7),
    )


def take_dlpack(tensor: torch.Tensor) -> c_void_p:
    """Gives the DLManagedTensor, whose deleter is then ours to call."""
    capsule = ctypes.py_object(torch.utils.dlpack.to_dlpack(tensor))
    ctypes.pythonapi.PyCapsule_GetPointer.restype = c_void_p
    pointer = ctypes.pythonapi.PyCapsule_GetPointer(capsule, b"dltensor")
    ctypes.pythonapi.PyCapsule_SetName(capsule, USED_CAPSULE)
    return c_void_p(pointer)


def main() -> None:
    hal = ctypes.CDLL(sys.argv[1] if len(sys.argv) > 1 else "libhal.so.0")
    hal.hal_last_error.restype = c_char_p

    def check(status: int) -> None:
        if status != 0:
            sys.exit(hal.hal_last_error().decode(errors="replace"))

    device, pipeline, buffer = c_void_p(), c_void_p(), c_void_p()
    check(hal.hal_device_open(byref(NamedDesc(b"cuda")), byref(device)))
    check(hal.hal_pipeline_create(device, byref(NamedDesc(GLSL)), byref(pipeline)))

    tensor = torch.arange(1000, dtype=torch.float32, device="cuda")
    expected = torch.cat([tensor[:4], 2 * tensor[4:900] + 1, tensor[900:]])
    torch.cuda.synchronize()
    check(hal.hal_dlpack_import(device, take_dlpack(tensor[4:900]), byref(buffer)))
    desc = DispatchDesc(pipeline, ctypes.pointer(buffer), buffer_count=1)
    check(hal.hal_dispatch(device, byref(desc), 4, 1, 1))

    hal.hal_buffer_release(buffer)
    hal.hal_pipeline_release(pipeline)
    hal.hal_device_close(device)
    if not torch.equal(tensor, expected):
        sys.exit("The tensor is wrong.")
    print(f"Changed in place: {tensor[:8].tolist()} ...")


if __name__ == "__main__":
    main()
