"""matmul for PyOpenCL arrays. It runs for every product, so the usual path does little."""

import functools
import math
from typing import Any

import pyopencl as cl
from pyopencl.array import Array

from . import _native
from ._errors import InputError
from ._plan import FLOAT32, FLOAT_BYTES, View, dense, plan, views_may_overlap
from ._strided_copy import buffer_of, enqueue_strided_copy

_OUT_OF_ORDER = cl.command_queue_properties.OUT_OF_ORDER_EXEC_MODE_ENABLE


@functools.cache
def queue_on(device: int) -> cl.CommandQueue:
    return cl.CommandQueue(cl.Context([cl.Device.from_int_ptr(device)]))


def _new_array(queue: cl.CommandQueue, context: cl.Context | None, view: View, allocator: Any = None) -> Array:
    # Without _fast, PyOpenCL checks the shape, which takes longer than all the rest of a call.
    shape, strides = view
    size = math.prod(shape)
    return Array(
        None,
        shape,
        FLOAT32,
        allocator=allocator,
        strides=strides,
        _fast=True,
        _size=size,
        _context=context,
        _queue=queue,
    )


def _copy_into(queue: cl.CommandQueue, target: Array, source: Array) -> Array:
    target.add_event(enqueue_strided_copy(queue, target, source))
    return target


def _scratch_like(queue: cl.CommandQueue, array: Array) -> Array:
    # Not from the array's allocator: a pool could hand the memory out again while it is in use.
    return _new_array(queue, array.context, dense(array.shape))


def _may_overlap(a: Array, a_buffer: int, c: Array, c_origin: tuple[int, int]) -> bool:
    memory, start = _native.origin(a_buffer)
    return memory == c_origin[0] and views_may_overlap(
        start + a.offset, View(a.shape, a.strides), c_origin[1] + c.offset, View(c.shape, c.strides)
    )


def _multiply(
    queue: cl.CommandQueue, a: Array, b: Array, c: Array, alpha: float, beta: float, arithmetic: int
) -> cl.Event:
    calls = plan(a.shape, a.strides, b.shape, b.strides, c.shape, c.strides)
    copy_a, copy_b, copy_c = calls.needs_copy
    if copy_c or c.offset % FLOAT_BYTES:
        result = _copy_into(queue, _scratch_like(queue, c), c) if beta else _scratch_like(queue, c)
        result.add_event(_multiply(queue, a, b, result, alpha, beta, arithmetic))
        return enqueue_strided_copy(queue, c, result)

    c_buffer = buffer_of(c)
    handles = [0, 0, c_buffer.int_ptr]
    if a.size:  # otherwise K is 0, and there are no inputs
        a_buffer, b_buffer = buffer_of(a), buffer_of(b)
        handles[:2] = a_buffer.int_ptr, b_buffer.int_ptr
        c_origin = _native.origin(handles[2])
        if copy_a or a.offset % FLOAT_BYTES or _may_overlap(a, handles[0], c, c_origin):
            return _multiply(queue, _copy_into(queue, _scratch_like(queue, a), a), b, c, alpha, beta, arithmetic)
        if copy_b or b.offset % FLOAT_BYTES or _may_overlap(b, handles[1], c, c_origin):
            return _multiply(queue, a, _copy_into(queue, _scratch_like(queue, b), b), c, alpha, beta, arithmetic)

    assert calls.product
    after = a.events + b.events + c.events
    for in_a, in_b, in_c in calls.steps():
        offsets = (a.offset + in_a) // FLOAT_BYTES, (b.offset + in_b) // FLOAT_BYTES, (c.offset + in_c) // FLOAT_BYTES
        waits = [event.int_ptr for event in after]
        done = calls.product.enqueue(alpha, beta, arithmetic, handles, offsets, queue.int_ptr, waits)
        after = [cl.Event.from_int_ptr(done, retain=False)]
    return after[0]


def _meet(queue: cl.CommandQueue, name: str, array: Array) -> None:
    """Prepares for an array that has another queue, or none."""
    if array.context != queue.context:
        raise InputError(f"{name} belongs to another context than the queue; make all three arrays in one context")
    if array.queue is not None:
        array.queue.flush()  # or an event that we wait for might never start


def matmul(
    a: Array, b: Array, out: Array | None, alpha: float, beta: float, arithmetic: int, queue: cl.CommandQueue | None
) -> Array:
    queue = queue or (None if out is None else out.queue) or a.queue or b.queue
    if queue is None:
        raise InputError("none of the arrays has a queue; pass one as queue=")
    strangers = a.queue is not queue or b.queue is not queue or (out is not None and out.queue is not queue)
    if strangers:
        for name, array in ("a", a), ("b", b), ("out", out):
            if array is not None:
                _meet(queue, name, array)
    if out is None:
        out = _new_array(queue, a.context, plan(a.shape, a.strides, b.shape, b.strides).out, a.allocator or b.allocator)
    if not out.size:
        plan(a.shape, a.strides, b.shape, b.strides, out.shape, out.strides)  # which checks the shapes
        return out

    done = _multiply(queue, a, b, out, alpha, beta, arithmetic)
    out.add_event(done)
    # Where the queue's order does not see to it, a later write to an input must wait for the product.
    if strangers or queue.properties & _OUT_OF_ORDER:
        queue.flush()
        a.add_event(done)
        b.add_event(done)
    return out
