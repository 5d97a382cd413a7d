#include "gemm/self_test.h"

#include "core/arithmetic.h"
#include "core/error.h"
#include "core/status.h"
#include "device/nvidia.h"
#include "gemm/split_path.h"

namespace sgemm {
namespace {

constexpr Shape kTestShape{72, 136, 200};

// A has low parts at even depths and B at odd ones, so all three products count and none rounds.
float test_element(Matrix matrix, int64_t line, int64_t k) {
  const int64_t mixed = line * 37 + k * 101 + line * k;
  return float(k % 2 == matrix ? 2049 + mixed % 1000 * 2 : mixed % 7 - 3);
}

bool gets_test_right(Programs& programs, const DeviceInfo& device, SplitPlans plans,
                     bool emulated) {
  const auto [m, n, depth, batch] = kTestShape;
  std::vector<float> a(m * depth);
  std::vector<float> b(depth * n);
  std::vector<float> expected(m * n);
  for (int64_t k = 0; k < depth; k++) {
    for (int64_t j = 0; j < n; j++) b[k * n + j] = test_element(kB, j, k);
    for (int64_t i = 0; i < m; i++) {
      a[i * depth + k] = test_element(kA, i, k);
      for (int64_t j = 0; j < n; j++) expected[i * n + j] += a[i * depth + k] * b[k * n + j];
    }
  }
  std::vector<float> c(expected.size());
  const auto upload = [&](std::vector<float>& values) {
    return cl::Buffer(programs.context(), CL_MEM_COPY_HOST_PTR, values.size() * kFloatBytes,
                      values.data());
  };
  const Product product = make_product(plain_problem(kTestShape), upload(a), upload(b), upload(c));
  const cl::CommandQueue queue(programs.context(), programs.device());
  Workspace workspace(queue);
  Chain chain(queue, {});
  enqueue_split({device, programs, workspace, chain}, product, plans, emulated, true);
  chain.read(product.c.buffer, c.size() * kFloatBytes, c.data());
  // The repair would hide tensor cores that give NaN.
  return c == expected && read_route(workspace, m * n).repaired == 0.0;
}

}  // namespace

bool passes_self_test(Programs& programs, const DeviceInfo& device, const Variables& parameters,
                      bool emulated) {
  try {
    return gets_test_right(programs, device,
                           make_split_plans(device, estimate_machine(device), kTestShape, true,
                                            parameters, dense_layout(kTestShape), emulated),
                           emulated);
  } catch (const KernelFault&) {
    return false;
  } catch (const InputError&) {
    return false;
  } catch (const cl::Error&) {
    return false;
  }
}

TensorCores find_tensor_cores(Programs& programs, const DeviceInfo& device) {
  if (!has_tensor_cores(device)) throw KernelFault(Status::unsupported, kNeedsTensorCores);
  const auto passes = [&](int64_t wgmma, int64_t warpgroups, int64_t columns) {
    return passes_self_test(
        programs, device,
        {{"WGMMA", wgmma}, {"PACKED", 2}, {"WARPGROUPS", warpgroups}, {"COLUMNS", columns}});
  };
  if (may_have_wgmma(device) && passes(1, 2, 128)) return {.wgmma = true};
  if (passes(0, 1, 128)) return {};
  if (passes(0, 1, 64)) return {.large_local_memory = false};
  throw KernelFault(Status::unsupported,
                    "split fails its self-test with this driver; use fast, or another driver");
}

}  // namespace sgemm
