#include "engine/model/cpu_plan.h"

#include <algorithm>
#include <cmath>

#include "base/arithmetic.h"
#include "base/error.h"
#include "engine/model/fast_plan.h"
#include "engine/model/parameters.h"

#ifndef KNOB
#define KNOB(name, value) (value)
#endif

namespace sgemm {
namespace {

using enum CpuJobs::Axis;

constexpr int64_t kLineFloats = 16;
constexpr int64_t kMostParts = 1 << 13;  // along one axis, so that the kernel's sums fit a long
constexpr int64_t kMostJobs = 1 << 24;
constexpr int64_t kMostPartialBytes = 32 * kMebibyte;

// What a job costs, in cycles.
struct JobCosts {
  double multiply_add = 0;
  double of_a = 0;  // for each element that it reads
  double of_b = 0;
  double of_run = 0;  // for each run of B's neighbours that it starts to read
  bool b_along_k = false;
};

int64_t most_parts(const CpuJobs& jobs, int axis) {
  return std::min(kMostParts, ceil_div(jobs.extents[axis], jobs.units[axis]));
}

double job_cycles(const CpuJobs& jobs, const JobCosts& costs) {
  const auto mean = [&](int axis) {
    return double(round_up(jobs.extents[axis], axis == kRows ? jobs.units[axis] : 1)) /
           jobs.parts[axis];
  };
  const double m = mean(kRows), n = mean(kColumns), k = mean(kDepths);
  const double each = m * n * k * costs.multiply_add + m * k * costs.of_a + n * k * costs.of_b +
                      (costs.b_along_k ? n : k) * costs.of_run + m * n * KNOB(cc, 0.2) +
                      m * KNOB(cm, 30.0);
  return KNOB(cj, 4000.0) + mean(kProducts) * each;
}

// Threads idle at the end for a part of a job's time, and one of them adds the last partial sums.
double finish_cycles(const CpuJobs& jobs, const JobCosts& costs, int64_t threads) {
  const double job = job_cycles(jobs, costs);
  const double waves = std::max(1.0, double(jobs.count()) / double(threads));
  const double sums = double(jobs.partial_bytes()) / kFloatBytes * KNOB(cs, 1.2);
  return job * (waves + (threads > 1 ? KNOB(tail, 0.25) : 0)) + sums / double(threads) +
         sums / double(jobs.regions());
}

// Cuts the jobs further, one axis at a time, while that brings the end nearer.
CpuJobs refined(CpuJobs jobs, const JobCosts& costs, int64_t threads) {
  for (double cycles = finish_cycles(jobs, costs, threads); jobs.count() < kMostJobs;) {
    CpuJobs best = jobs;
    for (const int axis : {kProducts, kRows, kColumns, kDepths}) {
      CpuJobs finer = jobs;
      finer.parts[axis] = int32_t(std::min(2 * int64_t{jobs.parts[axis]}, most_parts(jobs, axis)));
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
  const double kLeastCyclesEach = KNOB(least, 8000.0);  // less does not pay for a thread
  const double cycles = job_cycles(jobs, costs) * double(jobs.count());
  const auto threads = int64_t(std::clamp(cycles / kLeastCyclesEach, 1.0, double(cores)));
  jobs = refined(jobs, costs, threads);
  // Large jobs waste least, and small ones end together: so the large go first.
  const auto room_to_taper = [&](int axis) {
    return std::min<int64_t>(jobs.parts[axis],
                             ceil_div(jobs.extents[axis], jobs.units[axis]) / jobs.parts[axis]);
  };
  jobs.tapered = std::ranges::max({kProducts, kRows, kColumns, kDepths}, {}, room_to_taper);
  jobs.taper = jobs.count() >= 3 * threads   ? int(KNOB(taper, 7))
               : jobs.count() >= 2 * threads ? int(KNOB(taper2, 6))
                                             : 0;
  return {jobs, std::min(threads, jobs.count())};
}

CpuJobs::Sizes sizes_of_axes(int64_t products, int64_t rows, int64_t columns, int64_t depths) {
  return {int32_t(products), int32_t(rows), int32_t(columns), int32_t(depths)};
}

CpuPlan plan_thin(const DeviceInfo& device, const Shape& shape, bool wide_along_k) {
  const auto [thin, wide] = std::minmax(shape.m, shape.n);
  const CpuJobs jobs{sizes_of_axes(shape.batch, thin, wide, shape.k),
                     sizes_of_axes(1, thin, kLineFloats, kLineFloats)};
  return shared_out(jobs,
                    {.of_a = 1, .of_b = 1, .of_run = KNOB(trun, 100.0), .b_along_k = wide_along_k},
                    device.compute_units);
}

// PoCL's local memory is the size of the L2 cache, which also needs room for A and C to pass.
void add_blocks(CpuPlan& plan, const DeviceInfo& device, const Variables& parameters,
                bool a_along_k) {
  const CpuJobs& jobs = plan.jobs;
  const int64_t room = device.local_bytes * 3 / 4 / kFloatBytes;
  const int64_t panel = jobs.units[kColumns];
  const int64_t job_rows = ceil_div(jobs.extents[kRows], jobs.parts[kRows]);
  const int64_t job_panels =
      ceil_div(ceil_div(jobs.extents[kColumns], panel), jobs.parts[kColumns]);
  const int64_t job_depth = ceil_div(jobs.extents[kDepths], jobs.parts[kDepths]);
  const int64_t deepest = parameters.at("BLOCK_K");
  const int64_t area = parameters.at("BLOCK_N") * deepest;
  // Few rows pay only for a small block, as the first is packed before any work can hide that.
  const int64_t floats = std::min({area, room, int64_t(KNOB(perrow, 1024)) * job_rows});

  // A block that is cut short one way may grow the other.
  const int64_t widest =
      std::min({std::max(parameters.at("BLOCK_N"), floats / int64_t(KNOB(wide, 2)) / job_depth),
                room / int64_t(KNOB(mindepth, 256))});
  const int64_t columns = panel * std::clamp<int64_t>(widest / panel, 1, job_panels);
  const int64_t lines = std::min(columns, round_up(jobs.extents[kColumns], kLineFloats));
  const int64_t strip_rows = a_along_k ? 0 : 8 * int64_t{jobs.units[kRows]};
  const int64_t grown =
      a_along_k ? std::max(deepest, floats / int64_t(KNOB(deep, 4)) / lines) : deepest;
  int64_t depth = std::min({grown, std::max<int64_t>(floats / lines, 4 * kLineFloats),
                            room / (lines + strip_rows), int64_t{jobs.extents[kDepths]}});
  if (depth > kLineFloats && depth < jobs.extents[kDepths]) depth -= depth % kLineFloats;
  depth = std::max<int64_t>(depth, 1);

  plan.packed_a_bytes = std::max<int64_t>(strip_rows * depth, 1) * kFloatBytes;
  plan.packed_b_bytes = lines * depth * kFloatBytes;
  plan.blocking = {
      int32_t(columns), int32_t(depth),
      int32_t(std::min(int64_t(KNOB(pf, 32) * 1024), std::max<int64_t>(0, room - lines * depth)))};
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
  const auto cut = [&](int axis, int64_t most) {
    const int64_t unit = jobs.units[axis];
    jobs.parts[axis] =
        int32_t(std::min(most_parts(jobs, axis), ceil_div(jobs.extents[axis], most / unit * unit)));
  };
  cut(kRows, parameters.at("BLOCK_M"));
  // A wider job would only read A again for each of its blocks.
  cut(kColumns, std::max<int64_t>(parameters.at("BLOCK_N"), parameters.at("BLOCK_N") *
                                                                parameters.at("BLOCK_K") /
                                                                int64_t(KNOB(wide, 2)) / shape.k));
  const JobCosts costs{.multiply_add = 0.5 / double(width),
                       .of_a = a_along_k ? KNOB(ca, 0.1) : 0.6,
                       .of_b = b_along_k ? 0.8 : KNOB(cb, 0.4),
                       .of_run = KNOB(run, 10.0),
                       .b_along_k = b_along_k};
  CpuPlan plan = shared_out(jobs, costs, device.compute_units);
  add_blocks(plan, device, parameters, a_along_k);
  return plan;
}

}  // namespace sgemm
