import uuid

import numpy as np
import pyopencl as cl
import pyopencl.tools
import pytest
import sgemm
from pyopencl.array import Array, to_device
from sgemm import _strided_copy

X = np.arange(256, dtype=np.float32).reshape(16, 16) % 7
COMPLETE = cl.command_execution_status.COMPLETE


@pytest.fixture
def queue():
    return sgemm.default_queue()


@pytest.fixture
def unordered(queue):
    return cl.CommandQueue(queue.context, properties=cl.command_queue_properties.OUT_OF_ORDER_EXEC_MODE_ENABLE)


@pytest.mark.parametrize("step", [1, -1])
@pytest.mark.parametrize("late", range(3))
def test_the_product_waits_for_each_arrays_events(queue, unordered, late, step):
    arrays = [to_device(unordered, X * (i != late)) for i in range(3)]
    sgemm.matmul(*(to_device(unordered, X)[::step] for _ in range(3)), beta=1).finish()  # compiles
    source, gate = to_device(queue, X), cl.UserEvent(queue.context)
    arrays[late].add_event(cl.enqueue_copy(queue, arrays[late].data, source.data, wait_for=[gate]))
    try:
        out = sgemm.matmul(*(array[::step] for array in arrays), beta=1)
        done = out.events[-1]
        # Gives it time to run, if it did not wait. On another queue, as a driver may keep any queue in order.
        sgemm.matmul(source, source, queue=cl.CommandQueue(queue.context)).finish()
        assert done.command_execution_status != COMPLETE
        assert done in arrays[0].events and done in arrays[1].events
    finally:
        gate.set_status(COMPLETE)
    assert np.array_equal(arrays[2].get()[::step], X[::step] @ X[::step] + X[::step])


def test_the_queue_is_the_one_given_or_that_of_an_array(queue, unordered):
    x = to_device(queue, X)
    bare = x.with_queue(None)
    assert sgemm.matmul(bare, x).queue is queue
    assert sgemm.matmul(x, x, queue=unordered).events[-1].command_queue == unordered
    assert sgemm.matmul(x, x, to_device(unordered, X)).events[-1].command_queue == unordered
    assert np.array_equal(sgemm.matmul(bare, bare, queue=queue).get(), X @ X)
    with pytest.raises(sgemm.InputError, match="queue="):
        sgemm.matmul(bare, bare)


def test_the_result_comes_from_the_inputs_allocator(queue):
    pool = cl.tools.MemoryPool(cl.tools.ImmediateAllocator(queue))
    x = to_device(queue, X, allocator=pool)
    result = sgemm.matmul(x, x.T)
    assert pool.active_blocks == 2
    assert np.array_equal(result.reshape(-1).get(), (X @ X.T).ravel())


def test_shared_virtual_memory_and_buffers_may_take_turns(queue):
    shared = cl.tools.SVMAllocator(queue.context, queue=queue)
    for allocator in shared, None, cl.tools.SVMPool(shared), None:
        x = to_device(queue, X, allocator=allocator)
        assert np.array_equal(sgemm.matmul(x, x[::-1]).get(), X @ X[::-1])
        assert np.array_equal(sgemm.matmul(x, x, x).get(), X @ X)
        sgemm.matmul(*[to_device(queue, X)] * 2, x[::-1], beta=1)
        assert np.array_equal(x.get(), X @ X + (X @ X)[::-1])


@pytest.mark.filterwarnings("error")
def test_the_compilers_remarks_on_our_own_kernel_are_not_shown(queue, monkeypatch):
    # New text each time, as a driver's cache may keep no remarks.
    monkeypatch.setattr(_strided_copy, "_SOURCE", f"#warning {uuid.uuid4()}\n{_strided_copy._SOURCE}")
    x = to_device(cl.CommandQueue(cl.Context([queue.device])), X)
    assert np.array_equal(sgemm.matmul(x, x[::-1]).get(), X @ X[::-1])


def test_an_overlap_through_a_sub_buffer_is_seen(queue):
    stack = to_device(queue, np.stack([X, X + 1, X + 2]))
    shifted = Array(queue, (2, 16, 16), np.float32, data=stack.data[X.nbytes :])
    sgemm.matmul(stack[:2], stack[0], shifted)
    assert np.array_equal(shifted.get(), [X @ X, (X + 1) @ X])


def test_bad_arguments_are_named(queue):
    x = to_device(queue, X)
    with pytest.raises(TypeError, match="to_device"):
        sgemm.matmul(x, X)
    with pytest.raises(TypeError, match=r"b\.astype\(numpy.float32\)"):
        sgemm.matmul(x, to_device(queue, X.astype(np.int32)))
    with pytest.raises(sgemm.InputError, match="b belongs to another context"):
        sgemm.matmul(x, to_device(cl.CommandQueue(cl.Context([queue.device])), X))
    with pytest.raises(sgemm.InputError, match="out has the shape"):
        sgemm.matmul(x, x, x[:0])
    with pytest.raises(sgemm.InputError, match="the buffer of A holds 256 floats"):
        sgemm.matmul(Array(queue, (17, 16), np.float32, data=x.data), x)
