// Measures libsgemm through its public API, for docs/performance.md.

#include <dlfcn.h>
#include <sgemm/sgemm.h>
#include <unistd.h>

#include <array>
#include <cmath>
#include <cstdio>
#include <fstream>
#include <map>
#include <random>

#include "base/clock.h"
#include "base/problem.h"
#include "base/statistics.h"
#include "engine/device/discovery.h"

using namespace sgemm;

namespace {

constexpr const char* kUsage = R"(library_bench WHAT M N K

  layouts   each layout and transpose, over the plain case
  warm      the host's time for a call, and memory over 100,000 calls
  first     this process's first call
  host      sgemm_gemm_host against OpenBLAS

It runs on the device that SGEMM_DEVICE names, with the arithmetic of SGEMM_ARITHMETIC.
)";

void require(sgemm_status status) {
  if (status != SGEMM_SUCCESS) throw std::runtime_error(sgemm_error_message());
}

cl::Device chosen_device() {
  cl_device_id id = nullptr;
  require(sgemm_host_device(&id));
  cl::Device device(id, true);
  sgemm_release(nullptr);
  std::printf("%s\n", inspect_device(device).name.c_str());
  return device;
}

std::vector<float> random_matrix(const Shape& shape, Matrix matrix) {
  std::mt19937 random(matrix);
  std::vector<float> values(shape.elements(matrix));
  for (float& value : values) value = std::uniform_real_distribution<float>(-1, 1)(random);
  return values;
}

Problem dense_problem(const Shape& shape, Layout layout, bool transpose_a, bool transpose_b) {
  Problem problem{shape, layout, transpose_a, transpose_b};
  problem.a.leading = problem.line_length(kA);
  problem.b.leading = problem.line_length(kB);
  problem.c.leading = problem.line_length(kC);
  return problem;
}

struct HostMatrices {
  explicit HostMatrices(const Shape& shape)
      : values{random_matrix(shape, kA), random_matrix(shape, kB), random_matrix(shape, kC)} {}

  // No figure is printed for a result that is wrong on a sample.
  void check(const Problem& problem) const {
    const auto at = [&](Matrix matrix, int64_t i, int64_t j) {
      const int64_t leading = problem.strides(matrix).leading;
      return double(values[matrix][problem.by_rows(matrix) ? i * leading + j : j * leading + i]);
    };
    const auto [m, n, depth, batch] = problem.shape;
    for (int64_t sample = 0; sample < 200; sample++) {
      const int64_t i = sample * 7919 % m;
      const int64_t j = sample * 104729 % n;
      double sum = 0;
      for (int64_t k = 0; k < depth; k++) sum += at(kA, i, k) * at(kB, k, j);
      if (!(std::abs(sum - at(kC, i, j)) <= 1e-6 * double(depth)))
        throw std::runtime_error("the result is wrong");
    }
  }

  std::array<std::vector<float>, 3> values;
};

struct OnDevice {
  explicit OnDevice(const Shape& shape) : host(shape) {
    for (const Matrix matrix : kMatrices)
      buffers[matrix] =
          cl::Buffer(queue, host.values[matrix].begin(), host.values[matrix].end(), false);
  }

  void enqueue(const Problem& problem, cl_event* event = nullptr) const {
    const auto [m, n, k, batch] = problem.shape;
    require(sgemm_gemm(problem.layout == Layout::row_major ? SGEMM_ROW_MAJOR : SGEMM_COLUMN_MAJOR,
                       SGEMM_NO_TRANSPOSE + int{problem.transpose_a},
                       SGEMM_NO_TRANSPOSE + int{problem.transpose_b}, m, n, k, 1, buffers[kA](), 0,
                       problem.a.leading, buffers[kB](), 0, problem.b.leading, 0, buffers[kC](), 0,
                       problem.c.leading, SGEMM_DEFAULT, queue(), 0, nullptr, event));
  }

  double seconds_for(const Problem& problem) const {
    const HostClock clock;
    enqueue(problem);
    queue.finish();
    return clock.seconds();
  }

  void check(const Problem& problem) {
    cl::copy(queue, buffers[kC], host.values[kC].begin(), host.values[kC].end());
    host.check(problem);
  }

  cl::Device device = chosen_device();
  cl::Context context{device};
  cl::CommandQueue queue{context, device};
  HostMatrices host;
  std::array<cl::Buffer, 3> buffers;
};

void measure_layouts(const Shape& shape) {
  OnDevice bench(shape);
  std::vector<Problem> problems;
  for (int bits = 0; bits < 8; bits++) {
    problems.push_back(dense_problem(shape, Layout(bits / 4), (bits & 2) != 0, (bits & 1) != 0));
    bench.enqueue(problems.back());
    bench.check(problems.back());
  }
  // Each round's times are set against its own plain case, as the machine's speed drifts.
  std::vector<double> plain;
  std::array<std::vector<double>, 8> ratios;
  for (size_t round = 0; round < 40; round++) {
    std::array<double, 8> seconds{};
    for (size_t turn = 0; turn < 8; turn++)
      seconds[(round + turn) % 8] = bench.seconds_for(problems[(round + turn) % 8]);
    plain.push_back(seconds[0]);
    for (size_t i = 0; i < 8; i++) ratios[i].push_back(seconds[i] / seconds[0]);
  }
  std::printf("plain: %.3f ms, %.0f GFLOP/s\n", 1e3 * median(plain),
              shape.flops() / median(plain) / 1e9);
  for (size_t i = 1; i < 8; i++) {
    std::printf("%s-major %c%c: %.3f of its time\n", i < 4 ? "row" : "column", "NT"[i / 2 % 2],
                "NT"[i % 2], median(ratios[i]));
  }
}

double resident_kibibytes() {
  int64_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  return double(pages * getpagesize()) / 1024;
}

void measure_warm_calls(const Shape& shape) {
  OnDevice bench(shape);
  const Problem problem = plain_problem(shape);
  for (const bool with_event : {false, true}) {
    // The queue is drained between bursts, so that no call waits for room in it.
    constexpr int kBurst = 20;
    const auto burst = [&] {
      const HostClock clock;
      for (int call = 0; call < kBurst; call++) {
        cl::Event done;
        bench.enqueue(problem, with_event ? &done() : nullptr);
      }
      const double microseconds = 1e6 * clock.seconds() / kBurst;
      bench.queue.finish();
      return microseconds;
    };
    std::vector<double> times(100000 / kBurst);
    for (int warming = 0; warming < 100; warming++) burst();
    const double before = resident_kibibytes();
    for (double& time : times) time = burst();
    const double growth = resident_kibibytes() - before;
    bench.check(problem);
    std::printf("%s event: %.1f us a call, and %+.0f KiB over 100,000\n", with_event ? "an" : "no",
                median(times), growth);
  }
}

void measure_first_call(const Shape& shape) {
  OnDevice bench(shape);
  const double seconds = bench.seconds_for(plain_problem(shape));
  bench.check(plain_problem(shape));
  std::printf("first call, to its end: %.3f s\n", seconds);
}

void measure_host_memory(const Shape& shape) {
  using Cblas = void(int, int, int, int, int, int, float, const float*, int, const float*, int,
                     float, float*, int);
  void* library = dlopen("libopenblas.so.0", RTLD_NOW);
  if (library == nullptr) throw std::runtime_error("this needs OpenBLAS (libopenblas0)");
  auto* const openblas = reinterpret_cast<Cblas*>(dlsym(library, "cblas_sgemm"));
  HostMatrices host(shape);
  const int m = int(shape.m), n = int(shape.n), k = int(shape.k);
  const float *a = host.values[kA].data(), *b = host.values[kB].data();
  float* c = host.values[kC].data();
  // In stretches, as each side's threads spin for a while after a call.
  const auto time = [&](const auto& multiply) {
    std::vector<double> seconds;
    for (const HostClock stretch; stretch.seconds() < 1 || seconds.size() < 5;) {
      const HostClock clock;
      multiply();
      seconds.push_back(clock.seconds());
    }
    host.check(plain_problem(shape));
    return 1e3 * median(seconds);
  };
  const auto ours = [&] {
    require(sgemm_gemm_host(SGEMM_ROW_MAJOR, SGEMM_NO_TRANSPOSE, SGEMM_NO_TRANSPOSE, m, n, k, 1, a,
                            k, b, n, 0, c, n, SGEMM_DEFAULT));
  };
  chosen_device();
  const HostClock clock;
  ours();
  const double first = clock.seconds();
  const double our_ms = time(ours);
  const double their_ms = time([&] {
    openblas(SGEMM_ROW_MAJOR, SGEMM_NO_TRANSPOSE, SGEMM_NO_TRANSPOSE, m, n, k, 1, a, k, b, n, 0, c,
             n);
  });
  std::printf("%.3f ms against OpenBLAS's %.3f: %.2fx; the first call took %.2f s\n", our_ms,
              their_ms, their_ms / our_ms, first);
}

}  // namespace

int main(int argc, char** argv) {
  const std::map<std::string, void (*)(const Shape&)> measures = {{"layouts", measure_layouts},
                                                                  {"warm", measure_warm_calls},
                                                                  {"first", measure_first_call},
                                                                  {"host", measure_host_memory}};
  if (argc != 5 || !measures.contains(argv[1])) {
    std::fputs(kUsage, stderr);
    return 2;
  }
  try {
    measures.at(argv[1])(
        {parse_size(argv[2], "M"), parse_size(argv[3], "N"), parse_size(argv[4], "K")});
  } catch (const std::exception& error) {
    std::fprintf(stderr, "library_bench: %s\n", error.what());
    return 1;
  }
}
