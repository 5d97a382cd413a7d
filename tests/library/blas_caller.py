"""Calls whichever cblas_sgemm the process has, as the words on the command line say.

A number is the side of a product, which is checked. `bad` is a call with a short lda, and `fork`
goes on in a child.
"""

import ctypes
import os
import sys
from array import array

ROW_MAJOR, NO_TRANSPOSE, TRANSPOSE = 101, 111, 112


def multiply(n: int, lda: int) -> bool:
    """Whether C became 2 * A * B' + 3 * C, where row i of A and of B is all i % 5."""
    rows = array("f")
    for i in range(n):
        rows.extend([i % 5] * n)
    c = array("f", [1]) * (n * n)
    rows_at, c_at = (ctypes.c_void_p(values.buffer_info()[0]) for values in (rows, c))
    alpha, beta = ctypes.c_float(2), ctypes.c_float(3)
    ctypes.CDLL(None).cblas_sgemm(
        ROW_MAJOR, NO_TRANSPOSE, TRANSPOSE, n, n, n, alpha, rows_at, lda, rows_at, n, beta, c_at, n
    )
    return list(c) == [2 * n * (i % 5) * (j % 5) + 3 for i in range(n) for j in range(n)]


for word in sys.argv[1:]:
    if word == "fork":
        if os.fork() != 0:
            os._exit(os.waitstatus_to_exitcode(os.wait()[1]) % 256)
    elif word == "bad":
        print("changed" if multiply(4, 3) else "left alone", flush=True)
    else:
        print("right" if multiply(int(word), int(word)) else "wrong", flush=True)
