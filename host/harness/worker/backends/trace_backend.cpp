// Replays the launches of a student's host code, in a worker that none of that code enters.
#include <algorithm>

#include "base/clock.h"
#include "harness/worker/backends/opencl_backend.h"
#include "harness/worker/backends/trace_data.h"
#include "harness/worker/driver_fault.h"

namespace sgemm {
namespace {

// For calls whose arguments are the host code's own.
void blaming_host_code(const std::function<void()>& calls) {
  try {
    calls();
  } catch (const cl::Error& error) {
    if (is_out_of_memory(error)) throw;
    throw KernelFault(Cause::crash, describe(error));
  }
}

class TraceBackend : public Backend {
 public:
  TraceBackend(const cl::Device& device, LaunchTrace trace)
      : trace_(std::move(trace)), open_(device) {
    if (open_.cuts_loops) {
      throw driver_fault(open_.info,
                         formatted("{}, and host code cannot be watched for that", kCutsLoops));
    }
    for (const TracedProgram& program : trace_.programs)
      programs_.push_back(build_program(open_.context, device, program.source,
                                        program.options + " -cl-kernel-arg-info"));
  }

  double load(const Load& /*load*/, const HostMatrices& matrices) override {
    c_ = matrices[kC]->values();
    data_.emplace(trace_, open_.queue, matrices[kA]->values(), matrices[kB]->values(), c_);
    blaming_host_code([&] {
      for (const TracedLaunch& launch : trace_.launches) {
        cl::Kernel& kernel =
            kernels_.emplace_back(programs_.at(launch.program), launch.entry.c_str());
        for (cl_uint i = 0; i < launch.arguments.size(); i++)
          set_argument(kernel, i, launch.arguments[i]);
      }
    });
    return 0;
  }

  // Launches with no transfer between them are timed as one call.
  Sample time_call(const BoundLaunch& /*launch*/, float poison, bool /*flush_caches*/) override {
    std::ranges::fill(c_, poison);
    const std::vector<TracedLaunch>& launches = trace_.launches;
    Sample total;
    for (size_t first = 0, end = 1; end <= launches.size(); end++) {
      if (end < launches.size() && !data_->is_read_after(launches[end - 1]) &&
          !waits_for_transfer(launches[end], first))
        continue;
      for (size_t i = first; i < end; i++) data_->move_before(launches[i]);
      const Sample sample = open_.stopwatch.time([&] { return enqueue(first, end); }, false);
      total = {total.device_ms + sample.device_ms, total.host_ms + sample.host_ms};
      data_->move_after(launches[end - 1]);
      first = end;
    }
    data_->assemble_result();
    return total;
  }

  Sample time_end_to_end(const BoundLaunch& /*launch*/, float poison,
                         TransferMode /*mode*/) override {
    std::ranges::fill(c_, poison);
    const HostClock clock;
    for (size_t i = 0; i < trace_.launches.size(); i++) {
      data_->move_before(trace_.launches[i]);
      enqueue(i, i + 1);
      data_->move_after(trace_.launches[i]);
    }
    open_.queue.finish();
    data_->assemble_result();
    return {clock.milliseconds(), clock.milliseconds()};
  }

  double fetch_result() override { return 0; }

  void unload() override {
    kernels_.clear();
    parts_.clear();
    data_.reset();
  }

 private:
  // Whether the launch needs a transfer that must wait for the launches from `first` on.
  bool waits_for_transfer(const TracedLaunch& launch, size_t first) const {
    for (const TracedLaunch* earlier = &trace_.launches[first]; earlier != &launch; earlier++) {
      for (const BufferUse& use : launch.uses) {
        if (!use.changes.empty() &&
            std::ranges::count(earlier->uses, use.buffer, &BufferUse::buffer) > 0)
          return true;
      }
    }
    return false;
  }

  // Traced bytes go only to plain values, as a driver would dereference those of a handle.
  void set_argument(cl::Kernel& kernel, cl_uint index, const TracedArgument& argument) {
    const auto space = kernel.getArgInfo<CL_KERNEL_ARG_ADDRESS_QUALIFIER>(index);
    const std::string type = kernel.getArgInfo<CL_KERNEL_ARG_TYPE_NAME>(index);
    if (kernel.getArgInfo<CL_KERNEL_ARG_ACCESS_QUALIFIER>(index) != CL_KERNEL_ARG_ACCESS_NONE ||
        type == "sampler_t" || type == "queue_t")
      throw KernelFault(
          Cause::refused,
          "a kernel takes an image or a sampler, and only launches on buffers can be replayed");
    if (space == CL_KERNEL_ARG_ADDRESS_PRIVATE) {
      kernel.setArg(index, argument.value.size(), argument.value.data());
    } else if (space == CL_KERNEL_ARG_ADDRESS_LOCAL) {
      kernel.setArg(index, cl::Local(argument.size));
    } else if (argument.buffer < 0 || argument.size == 0) {
      kernel.setArg(index, argument.buffer < 0 ? cl::Buffer() : data_->buffer(argument.buffer));
    } else {
      const cl_buffer_region region{size_t(argument.offset), size_t(argument.size)};
      kernel.setArg(index, parts_.emplace_back(data_->part(argument.buffer, region)));
    }
  }

  cl::Event enqueue(size_t first, size_t end) {
    for (size_t i = first; i < end; i++) {
      const TracedLaunch& launch = trace_.launches[i];
      blaming_host_code([&] {
        open_.queue.enqueueNDRangeKernel(kernels_[i], to_range(launch.offset),
                                         to_range(launch.global), to_range(launch.local));
      });
    }
    return {};
  }

  LaunchTrace trace_;
  OpenDevice open_;
  std::vector<cl::Program> programs_;
  std::optional<TraceData> data_;
  std::vector<cl::Kernel> kernels_;  // one for each launch
  std::vector<cl::Buffer> parts_;
  std::span<float> c_;
};

}  // namespace

std::unique_ptr<Backend> make_trace_backend(const cl::Device& device, const LaunchTrace& trace) {
  return std::make_unique<TraceBackend>(device, trace);
}

}  // namespace sgemm
