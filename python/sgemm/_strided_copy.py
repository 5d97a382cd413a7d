"""Copies between views on the device, which PyOpenCL can do only for contiguous arrays."""

import functools
import threading
import warnings
from typing import Any

import numpy as np
import pyopencl as cl
from pyopencl.array import Array

# Offsets and strides count bytes, and need not be multiples of four.
_SOURCE = """
__kernel void copy(__global uchar* target, long to, __global const uchar* source, long from,
                   __global const long* axes, long axis_count, long size) {
  long rest = get_global_id(0);
  if (rest >= size) return;
  for (long axis = axis_count - 1; axis >= 0; axis--) {
    const long3 size_and_strides = vload3(axis, axes);
    const long index = rest % size_and_strides.x;
    to += index * size_and_strides.y;
    from += index * size_and_strides.z;
    rest /= size_and_strides.x;
  }
  vstore4(vload4(0, source + from), 0, target + to);
}
"""
_GROUP = 64

# A kernel holds its arguments, so threads take turns.
_turn = threading.Lock()


@functools.lru_cache(maxsize=32)
def copy_kernel(context: cl.Context) -> cl.Kernel:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", cl.CompilerWarning)  # NVIDIA's has a remark on every kernel, even with -w
        return cl.Kernel(cl.Program(context, _SOURCE).build(), "copy")


def buffer_of(array: Array) -> Any:
    """The array's memory as a buffer, even if it is shared virtual memory."""
    memory: Any = array.base_data
    return memory if memory is None or isinstance(memory, cl.MemoryObjectHolder) else memory.as_buffer(array.context)


def _start_of(array: Array) -> tuple[Any, np.int64]:
    # NVIDIA's driver refuses a buffer for an argument that was once a pointer to shared virtual memory.
    return buffer_of(array), np.int64(array.offset)


def enqueue_strided_copy(queue: cl.CommandQueue, target: Array, source: Array) -> cl.Event:
    """For two arrays of one shape that is not empty. It waits for the events of both."""
    axes = np.array([(1, 0, 0), *zip(source.shape, target.strides, source.strides)], np.int64)
    table = cl.Buffer(queue.context, cl.mem_flags.READ_ONLY | cl.mem_flags.COPY_HOST_PTR, hostbuf=axes)
    with _turn:
        return copy_kernel(queue.context)(
            queue,
            (source.size + -source.size % _GROUP,),
            (_GROUP,),
            *_start_of(target),
            *_start_of(source),
            table,
            np.int64(len(axes)),
            np.int64(source.size),
            wait_for=target.events + source.events,
        )
