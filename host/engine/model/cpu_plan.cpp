#include "engine/model/cpu_plan.h"

#include <algorithm>
#include <cmath>

#include "base/arithmetic.h"
#include "base/error.h"
#include "engine/model/fast_plan.h"
#include "engine/model/parameters.h"

namespace sgemm {
namespace {

using enum CpuJobs::Axis;

constexpr std::array kAllAxes = {kProducts, kRows, kColumns, kDepths};
constexpr int64_t kLineFloats = 16;
constexpr int64_t kMostParts = 1 << 13;  // along one axis, so that the kernel's sums fit a long
constexpr int64_t kMostJobs = 1 << 24;
constexpr int64_t kMostPartialBytes = 32 * kMebibyte;

// In cycles. All the costs here were chosen by sweeps on 2 and 16 Xeon cores.
struct JobCosts {
  double multiply_add = 0;
  double of_a = 0;  // for each element that the job reads
  double of_b = 0;
  double of_run = 0;  // for each run of B's neighbours that it starts to read
  bool b_along_k = false;
};
constexpr double kCyclesOfJob = 4000;
constexpr double kCyclesOfRow = 60;       // of C
constexpr double kCyclesOfResult = 0.2;   // to write it
constexpr double kCyclesOfPartial = 1.2;  // to pass it to another core, and add it
constexpr double kLeastCyclesOfThread = 8000;

int64_t units_along(const CpuJobs& jobs, int axis) {
  return ceil_div(jobs.extents[axis], jobs.units[axis]);
}

// The last tile's spare rows take as long as any others.
double job_cycles(const CpuJobs& jobs, const JobCosts& costs) {
  const auto mean = [&](int axis) {
    return double(round_up(jobs.extents[axis], axis == kRows ? jobs.units[axis] : 1)) /
           jobs.parts[axis];
  };
  const double m = mean(kRows), n = mean(kColumns), k = mean(kDepths);
  const double each = m * n * k * costs.multiply_add + m * k * costs.of_a + n * k * costs.of_b +
                      (costs.b_along_k ? n : k) * costs.of_run + m * n * kCyclesOfResult +
                      m * kCyclesOfRow;
  return kCyclesOfJob + mean(kProducts) * each;
}

// At the end, threads idle for longer the more there are, and one adds the last partial sums.
double finish_cycles(const CpuJobs& jobs, const JobCosts& costs, int64_t threads) {
  const double waves = std::max(1.0, double(jobs.count()) / double(threads));
  const double idle = std::log2(threads) / 8;
  const double sums = double(jobs.partial_bytes()) / kFloatBytes * kCyclesOfPartial;
  return job_cycles(jobs, costs) * (waves + idle) + sums / double(threads) +
         sums / double(jobs.regions());
}

CpuJobs cut_into(CpuJobs jobs, int axis, int64_t parts) {
  jobs.parts[axis] = int32_t(std::min({parts, kMostParts, units_along(jobs, axis)}));
  return jobs;
}

// Cuts the jobs further, one axis at a time, while that brings the end nearer.
CpuJobs refined(CpuJobs jobs, const JobCosts& costs, int64_t threads) {
  for (double cycles = finish_cycles(jobs, costs, threads); jobs.count() < kMostJobs;) {
    CpuJobs best = jobs;
    for (const int axis : kAllAxes) {
      const CpuJobs finer = cut_into(jobs, axis, 2 * int64_t{jobs.parts[axis]});
      if (finer.partial_bytes() > kMostPartialBytes) continue;
      if (const double sooner = finish_cycles(finer, costs, threads); sooner < cycles) {
        cycles = sooner;
        best = finer;
      }
    }
    if (best.parts == jobs.parts) break;
    jobs = best;
  }
  return jobs;
}

CpuPlan shared_out(CpuJobs jobs, const JobCosts& costs, int64_t cores) {
  const double cycles = job_cycles(jobs, costs) * double(jobs.count());
  const auto threads = int64_t(std::clamp(cycles / kLeastCyclesOfThread, 1.0, double(cores)));
  jobs = refined(jobs, costs, threads);
  // Large jobs waste least, and small ones end together: so the large go first.
  const auto room_to_taper = [&](int axis) {
    return std::min<int64_t>(jobs.parts[axis], units_along(jobs, axis) / jobs.parts[axis]);
  };
  jobs.tapered = *std::ranges::max_element(kAllAxes, {}, room_to_taper);
  jobs.taper = jobs.count() >= 2 * threads ? 7 : 0;
  return {jobs, std::min(threads, jobs.count())};
}

CpuJobs::Sizes sizes_of_axes(int64_t products, int64_t rows, int64_t columns, int64_t depths) {
  return {int32_t(products), int32_t(rows), int32_t(columns), int32_t(depths)};
}

CpuPlan plan_thin(const DeviceInfo& device, const Shape& shape, bool wide_along_k) {
  const auto [thin, wide] = std::minmax(shape.m, shape.n);
  const CpuJobs jobs{sizes_of_axes(shape.batch, thin, wide, shape.k),
                     sizes_of_axes(1, thin, kLineFloats, kLineFloats)};
  return shared_out(jobs, {.of_a = 1, .of_b = 1, .of_run = 100, .b_along_k = wide_along_k},
                    device.compute_units);
}

// A shallow block of B may be wider than BLOCK_N.
int64_t widest_block(const Variables& parameters, int64_t depth) {
  const int64_t columns = parameters.at("BLOCK_N");
  return std::max(columns, columns * parameters.at("BLOCK_K") / 2 / depth);
}

void add_blocks(CpuPlan& plan, const DeviceInfo& device, const Variables& parameters,
                bool a_along_k) {
  constexpr int64_t kUsualDepth = 256;  // thinner blocks spend too long on C
  constexpr int64_t kLeastDepth = 64;
  constexpr int64_t kFloatsForRow = 512;
  constexpr int64_t kMostPrefetched = 65536;
  const CpuJobs& jobs = plan.jobs;
  const auto mean = [&](int axis) {
    return ceil_div(units_along(jobs, axis), jobs.parts[axis]) * jobs.units[axis];
  };
  // PoCL's local memory is the size of the L2 cache, which also needs room for A and C to pass.
  const int64_t room = device.local_bytes * 3 / 4 / kFloatBytes;
  const int64_t block_k = parameters.at("BLOCK_K");
  // Few rows pay only for a small block, as no work hides the packing of the first.
  const int64_t floats =
      std::min({parameters.at("BLOCK_N") * block_k, room, kFloatsForRow * mean(kRows)});

  const int64_t panel = jobs.units[kColumns];
  const int64_t widest =
      std::min({widest_block(parameters, mean(kDepths)), room / kUsualDepth, mean(kColumns)});
  const int64_t columns = std::max(panel, widest / panel * panel);
  const int64_t lines = std::min(columns, round_up(jobs.extents[kColumns], kLineFloats));
  const int64_t strip_rows = a_along_k ? 0 : 8 * int64_t{jobs.units[kRows]};
  // A narrow block may be deeper than BLOCK_K, so that A is read in longer runs.
  const int64_t deepest = a_along_k ? std::max(block_k, floats / 4 / lines) : block_k;
  int64_t depth = std::min({deepest, std::max(floats / lines, kLeastDepth),
                            room / (lines + strip_rows), int64_t{jobs.extents[kDepths]}});
  if (depth > kLineFloats && depth < jobs.extents[kDepths]) depth -= depth % kLineFloats;
  depth = std::max<int64_t>(depth, 1);

  plan.packed_a_bytes = std::max<int64_t>(strip_rows * depth, 1) * kFloatBytes;
  plan.packed_b_bytes = lines * depth * kFloatBytes;
  plan.blocking = {int32_t(columns), int32_t(depth),
                   int32_t(std::clamp<int64_t>(room - lines * depth, 0, kMostPrefetched))};
}

}  // namespace

int64_t CpuJobs::partial_bytes() const {
  if (parts[kDepths] == 1) return 0;
  const double floats = double(parts[kDepths]) * extents[kProducts] * extents[kRows] *
                        double(round_up(extents[kColumns], kLineFloats));
  return int64_t(std::min(floats * kFloatBytes, 0x1p62));
}

Variables cpu_parameters(const DeviceInfo& device, const Variables& overrides) {
  // AVX-512 has 32 vector registers; the narrower units are assumed to have 16.
  const bool widest = device.vector_width >= 16;
  Variables parameters = {{"WIDTH", device.cpu_vector_floats()}, {"ROWS", 6},
                          {"VECTORS", widest ? 4 : 2},           {"BLOCK_M", 2052},
                          {"BLOCK_N", widest ? 512 : 256},       {"BLOCK_K", 512}};
  if (override_values(parameters, overrides) == 0) return parameters;
  if (const auto fault = parameter_fault("kernels/fast/cpu", parameters, device))
    throw InputError(*fault);
  return parameters;
}

CpuPlan plan_on_cpu(const DeviceInfo& device, const Shape& shape, const Variables& parameters,
                    bool a_along_k, bool b_along_k) {
  if (is_thin(shape)) return plan_thin(device, shape, a_is_wide(shape) ? a_along_k : b_along_k);
  const int64_t width = parameters.at("WIDTH");
  const int64_t rows = parameters.at("ROWS");
  const int64_t columns = parameters.at("VECTORS") * width;
  CpuJobs jobs{sizes_of_axes(shape.batch, shape.m, shape.n, shape.k),
               sizes_of_axes(1, rows, columns, kLineFloats)};
  jobs = cut_into(jobs, kRows, ceil_div(shape.m, parameters.at("BLOCK_M")));
  // A wider job would only read A again for each of its blocks.
  jobs = cut_into(jobs, kColumns, ceil_div(shape.n, widest_block(parameters, shape.k)));
  const JobCosts costs{.multiply_add = 0.5 / double(width),
                       .of_a = a_along_k ? 0.15 : 0.6,
                       .of_b = b_along_k ? 0.8 : 0.4,
                       .of_run = 10,
                       .b_along_k = b_along_k};
  CpuPlan plan = shared_out(jobs, costs, device.compute_units);
  add_blocks(plan, device, parameters, a_along_k);
  return plan;
}

}  // namespace sgemm
