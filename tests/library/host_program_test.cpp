// The library leaves the program that it is in alone, and does not misread it.

#include <sys/wait.h>

#include <csignal>

#include "library/user.h"
#include "support/command.h"

namespace {

// In a process of its own, with nothing compiled yet.
Finished python_with_library(const std::string& script, const std::string& preloaded = "") {
  const Scratch cache;
  const std::string prelude = R"(
import ctypes, os, signal, sys
from ctypes import byref, c_float, c_int64, c_size_t as size, c_void_p
def square(library):
    x, y = c_float(3), c_float(0)
    status = library.sgemm_gemm_host(101, 111, 111, size(1), size(1), size(1), c_float(1), byref(x),
                                     size(1), byref(x), size(1), c_float(0), byref(y), size(1), 0)
    return status or y.value
def in_child(work):
    if os.fork() == 0:
        signal.alarm(60)
        print(work(), flush=True)
        os._exit(0)
    os.wait()
)";
  return Command({"-c", prelude + script, built("libsgemm.so")},
                 {"XDG_CACHE_HOME=" + cache.path(), "LD_PRELOAD=" + preloaded, "SGEMM_VERBOSE=1",
                  "SGEMM_BLAS_MIN_SIZE=0"},
                 SGEMM_PYTHON)
      .wait();
}

}  // namespace

TEST_CASE("the first product changes no signal's handler, and no signal's mask") {
  const Finished run = python_with_library(R"(
def state():
    return [line for line in open("/proc/self/status") if line.startswith(("SigBlk", "SigIgn"))]
def handlers():
    actions = [(c_void_p * 32)() for _ in range(1, 32)]
    for number, action in enumerate(actions, 1):
        ctypes.CDLL(None).sigaction(number, None, action)
    return [action[0] for action in actions]
signal.signal(signal.SIGUSR1, lambda *_: print("handled"))
before = handlers(), state()
print(square(ctypes.CDLL(sys.argv[1])), before == (handlers(), state()))
signal.raise_signal(signal.SIGUSR1)
sys.stdout.flush()
ctypes.CDLL(None).div(1, 0)
)");
  CHECK(run.out == "9.0 True\nhandled\n");
#ifdef __x86_64__
  CHECK(run.code == 128 + SIGFPE);
#endif
}

TEST_CASE("a child gets an error, and no hang, however its parent had started OpenCL") {
  const std::string start =
      "ctypes.CDLL('libOpenCL.so.1').clGetPlatformIDs(0, None, byref(c_int64()))\n";
  const std::string load = "library = ctypes.CDLL(sys.argv[1])\n";
  CHECK(python_with_library(load + start + "in_child(lambda: square(library))").out == "5\n");
  // TSan would give the child a thread of its own, unless the parent has several.
  const std::string threaded =
      "import threading\nthreading.Thread(target=signal.pause, daemon=True).start()\n";
  CHECK(python_with_library(threaded + start + "in_child(lambda: square(ctypes.CDLL(sys.argv[1])))")
            .out == "5\n");
  CHECK(python_with_library(load + "in_child(lambda: square(library))").out == "9.0\n");
}

TEST_CASE("a child cannot queue work, and can let go of nothing") {
  const User user;
  REQUIRE(user.can_multiply());
  const cl::Buffer one = user.upload({1});
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);
    sgemm_release(nullptr);
    _exit(sgemm_gemm(101, 111, 111, 1, 1, 1, 1, one(), 0, 1, one(), 0, 1, 0, one(), 0, 1, 0,
                     user.queue(), 0, nullptr, nullptr));
  }
  int status = 0;
  waitpid(child, &status, 0);
  CHECK((WIFEXITED(status) && WEXITSTATUS(status) == SGEMM_NO_DEVICE));
}

// With M = 1 the leading dimensions are never used. Their low halves alone would be too small.
TEST_CASE("a BLAS with 64-bit integers gets every call, as it came") {
  const Finished run = python_with_library(R"(
blas = ctypes.CDLL(None)
a, b = (c_float * 2)(1, 2), (c_float * 2)(3, 4)
one, two, far = c_int64(1), c_int64(2), c_int64(1 << 32)
c = c_float(0)
blas.cblas_sgemm(101, 111, 112, one, one, two, c_float(1), a, far, b, far, c_float(0), byref(c), far)
print(c.value)
blas.sgemm_(b"T", b"N", byref(one), byref(one), byref(two), byref(c_float(2)), a, byref(far), b,
            byref(far), byref(c_float(0)), byref(c), byref(far))
print(c.value)
blas.cblas_sgemm(101, 111, 112, one, one, two, c_float(3), a, two, b, two, c_float(0), byref(c), one)
print(c.value)
)",
                                           built("libsgemm_blas.so") + " libblas64.so.3");
  CHECK(run.out == "11.0\n22.0\n33.0\n");
  CHECK_THAT(run.err, Has("64-bit integers") && Has("cblas_sgemm: 0 done, 2 handed over"));
}
