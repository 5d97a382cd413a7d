// Runs a .cl file.

#include <bit>
#include <map>

#include "base/embedded.h"
#include "base/format.h"
#include "base/strings.h"
#include "harness/launch/own_steps.h"
#include "harness/worker/backends/loop_watch.h"
#include "harness/worker/backends/opencl_backend.h"
#include "harness/worker/backends/temporary_buffer.h"

namespace sgemm {
namespace {

Parameter inspect_parameter(const cl::Kernel& kernel, cl_uint index) {
  Parameter parameter{kernel.getArgInfo<CL_KERNEL_ARG_NAME>(index),
                      kernel.getArgInfo<CL_KERNEL_ARG_TYPE_NAME>(index)};
  parameter.type = std::string(trim(parameter.type.substr(0, parameter.type.find('*'))));
  const auto space = kernel.getArgInfo<CL_KERNEL_ARG_ADDRESS_QUALIFIER>(index);
  if (space != CL_KERNEL_ARG_ADDRESS_PRIVATE) {
    parameter.space =
        space == CL_KERNEL_ARG_ADDRESS_LOCAL ? AddressSpace::local : AddressSpace::global;
  }
  parameter.read_only =
      space == CL_KERNEL_ARG_ADDRESS_CONSTANT ||
      (kernel.getArgInfo<CL_KERNEL_ARG_TYPE_QUALIFIER>(index) & CL_KERNEL_ARG_TYPE_CONST) != 0;
  return parameter;
}

Signature inspect_kernel(const cl::Kernel& kernel, const OpenDevice& open) {
  const cl::Device& device = open.device;
  Signature signature{
      .entry = kernel.getInfo<CL_KERNEL_FUNCTION_NAME>(),
      .local_bytes =
          int64_t(kernel.getWorkGroupInfo<CL_KERNEL_LOCAL_MEM_SIZE>(device)) / open.local_overcount,
      .most_items = int64_t(kernel.getWorkGroupInfo<CL_KERNEL_WORK_GROUP_SIZE>(device))};
  for (cl_uint i = 0; i < kernel.getInfo<CL_KERNEL_NUM_ARGS>(); i++) {
    signature.parameters.push_back(inspect_parameter(kernel, i));
  }
  const auto required = kernel.getWorkGroupInfo<CL_KERNEL_COMPILE_WORK_GROUP_SIZE>(device);
  if (required[0] != 0)
    signature.required_local.assign(required.begin(), required.begin() + (required[2] > 1 ? 3 : 2));
  return signature;
}

// Whether a kernel's own sizes, parameters or needs can make its launch fail so.
bool may_come_of_launch(const cl::Error& error) {
  const cl_int code = error.err();
  return may_come_of_kernel(error) || code == CL_INVALID_GLOBAL_WORK_SIZE ||
         (code <= CL_INVALID_ARG_INDEX && code >= CL_INVALID_WORK_ITEM_SIZE);
}

class FileBackend : public OpenClBackend {
 public:
  FileBackend(const cl::Device& device, const Build& build) : OpenClBackend(device, false) {
    const std::string options =
        build.optimised ? "-cl-kernel-arg-info" : "-cl-kernel-arg-info -cl-opt-disable";
    cl::Program program = build_program(context(), device, build.source, options);
    std::vector<cl::Kernel> kernels;
    if (program.getInfo<CL_PROGRAM_NUM_KERNELS>() > 0) program.createKernels(&kernels);
    if (driver_cuts_loops()) loop_watch_.emplace(open_device(), build.source, options, kernels);
    for (const cl::Kernel& kernel : kernels) {
      const std::string& entry =
          signatures_.emplace_back(inspect_kernel(kernel, open_device())).entry;
      kernels_[entry] = loop_watch_ ? loop_watch_->kernel_for(entry) : kernel;
    }
  }

  std::vector<Signature> signatures() const override { return signatures_; }

  double load(const Load& load, const HostMatrices& matrices) override {
    red_zone_bytes_ = load.red_zone_bytes;
    return OpenClBackend::load(load, matrices);
  }

  void stream(const Stream& stream) override {
    OpenClBackend::stream(stream);
    if (loop_watch_) loop_watch_->require_whole_loops();
  }

  double fetch_result() override {
    if (loop_watch_) loop_watch_->require_whole_loops();
    return OpenClBackend::fetch_result();
  }

  void audit() override {
    OpenClBackend::audit();
    for (const auto& [key, temporary] : temporaries_) temporary.audit();
  }

  void unload() override {
    OpenClBackend::unload();
    temporaries_.clear();
    integers_.clear();
    events_.clear();
  }

 private:
  // Poison leaves a step nothing of an earlier call to use.
  void before_call(const BoundLaunch& launch, float poison) override {
    for (const BoundBuffer& wanted : launch.buffers) temporary(wanted).fill(poison);
    const std::vector<BoundStep> steps = launch.steps();
    for (const BoundStep& step : steps) kernel_of(step);
    steps_ = steps.size();
    events_.clear();
  }

  Sample after_call(Sample sample) override {
    if (steps_ == 1 || !stopwatch().has_event_times()) return sample;
    sample.step_ms.resize(steps_);
    for (size_t i = 0; i < events_.size(); i++) {
      sample.step_ms[i % steps_] += duration_ms(events_[i]);
      const double compile_ms =
          i == 0 || i >= steps_ ? 0
                                : compile_ms_between(events_[i - 1], events_[i], sample.device_ms);
      sample.device_ms -= compile_ms;
      sample.host_ms -= compile_ms;
    }
    return sample;
  }

  cl::Event enqueue(const BoundLaunch& launch, const Shape& /*shape*/,
                    const PanelPipeline::Buffers& matrices) override {
    std::vector<cl::Buffer> buffers(matrices.begin(), matrices.end());
    for (const BoundBuffer& wanted : launch.buffers) buffers.push_back(temporary(wanted).buffer());
    const size_t first = events_.size();
    for (const BoundStep& step : launch.steps()) events_.push_back(enqueue_step(step, buffers));
    return events_[first];
  }

  cl::Event enqueue_step(const BoundStep& step, const std::vector<cl::Buffer>& buffers) {
    cl::Kernel& kernel = kernel_of(step);
    cl::Event event;
    try {
      for (cl_uint i = 0; i < step.arguments.size(); i++)
        set_argument(kernel, i, step.arguments[i], buffers);
      queue().enqueueNDRangeKernel(kernel, cl::NullRange, to_range(step.global),
                                   to_range(step.local), nullptr, &event);
    } catch (const cl::Error& error) {
      if (!may_come_of_launch(error) || step.entry.starts_with(kOwnStepPrefix)) throw;
      throw KernelFault(
          error.err() == CL_INVALID_WORK_GROUP_SIZE ? Cause::bad_work_group : Cause::refused,
          formatted(
              "the driver refused the launch of {} with local size {} and global size {}: {}; try "
              "a smaller work-group, or less private or local memory",
              step.entry, format_range(step.local), format_range(step.global), describe(error)));
    }
    return event;
  }

  cl::Kernel& kernel_of(const BoundStep& step) {
    if (step.entry.starts_with(kOwnStepPrefix) && !kernels_.contains(step.entry)) {
      const cl::Program copies =
          build_program(context(), queue().getInfo<CL_QUEUE_DEVICE>(),
                        std::string(embedded_file("kernels/common/copies.cl")));
      kernels_[step.entry] = cl::Kernel(copies, step.entry.substr(kOwnStepPrefix.size()).c_str());
    }
    return kernels_.at(step.entry);
  }

  const TemporaryBuffer& temporary(const BoundBuffer& wanted) {
    return temporaries_.try_emplace({wanted.name, wanted.floats}, queue(), wanted, red_zone_bytes_)
        .first->second;
  }

  const cl::Buffer& buffer_holding(cl_int value) {
    cl::Buffer& buffer = integers_[value];
    if (buffer() == nullptr)
      buffer = cl::Buffer(context(), CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, sizeof value, &value);
    return buffer;
  }

  void set_argument(cl::Kernel& kernel, cl_uint index, const Argument& argument,
                    const std::vector<cl::Buffer>& buffers) {
    static_assert(std::endian::native == std::endian::little, "an integer is its first bytes");
    switch (argument.kind) {
      case Argument::Kind::buffer:
        kernel.setArg(index, buffers.at(argument.value));
        break;
      case Argument::Kind::integer:
        kernel.setArg(index, argument.bytes, &argument.value);
        break;
      case Argument::Kind::integer_in_buffer:
        kernel.setArg(index, buffer_holding(cl_int(argument.value)));
        break;
      case Argument::Kind::real:
        kernel.setArg(index, std::bit_cast<cl_float>(uint32_t(argument.value)));
        break;
      case Argument::Kind::local_bytes:
        kernel.setArg(index, cl::Local(argument.value));
        break;
    }
  }

  std::vector<Signature> signatures_;
  std::optional<LoopWatch> loop_watch_;
  std::map<std::string, cl::Kernel> kernels_;
  int64_t red_zone_bytes_ = kRedZoneBytes;
  std::map<std::pair<std::string, int64_t>, TemporaryBuffer> temporaries_;  // by name and length
  std::map<cl_int, cl::Buffer> integers_;
  size_t steps_ = 1;               // of the latest call, for each product of its batch
  std::vector<cl::Event> events_;  // of those
};

}  // namespace

std::unique_ptr<Backend> make_file_backend(const cl::Device& device, const Build& build) {
  return std::make_unique<FileBackend>(device, build);
}

}  // namespace sgemm
