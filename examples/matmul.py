"""Multiplies NumPy arrays with libsgemm, through ctypes."""

import ctypes
from ctypes import c_float, c_int, c_size_t

import numpy as np
from numpy.typing import ArrayLike, NDArray

ROW_MAJOR, NO_TRANSPOSE, DEFAULT_ARITHMETIC = 101, 111, 0

library = ctypes.CDLL("libsgemm.so.0")
library.sgemm_error_message.restype = ctypes.c_char_p
matrix = np.ctypeslib.ndpointer(np.float32, ndim=2, flags="C")
library.sgemm_gemm_host.argtypes = (
    *(c_int, c_int, c_int),  # the layout and the transposes
    *(c_size_t, c_size_t, c_size_t),  # m, n and k
    *(c_float, matrix, c_size_t, matrix, c_size_t),  # alpha, A and B
    *(c_float, matrix, c_size_t),  # beta and C
    c_int,  # the arithmetic
)


def matmul(left: ArrayLike, right: ArrayLike) -> NDArray[np.float32]:
    a, b = (np.ascontiguousarray(values, np.float32) for values in (left, right))
    (m, k), (rows, n) = a.shape, b.shape
    if rows != k:
        raise ValueError(f"cannot multiply {a.shape} by {b.shape}")
    c = np.empty((m, n), np.float32)
    status = library.sgemm_gemm_host(
        *(ROW_MAJOR, NO_TRANSPOSE, NO_TRANSPOSE, m, n, k),
        *(1, a, max(k, 1), b, max(n, 1), 0, c, max(n, 1), DEFAULT_ARITHMETIC),
    )
    if status != 0:
        raise RuntimeError(library.sgemm_error_message().decode())
    return c


if __name__ == "__main__":
    print(matmul([[1, 2, 3], [4, 5, 6]], [[7, 8], [9, 10], [11, 12]]))
