#include "harness/worker/backends/trace_data.h"

#include <algorithm>
#include <bit>

#include "base/arithmetic.h"
#include "base/shape.h"
#include "base/status.h"
#include "engine/device/discovery.h"

namespace sgemm {
namespace {

void require_sound(bool holds) {
  if (!holds)
    throw KernelFault(Cause::refused, "the host code's transfers reach outside their buffers");
}

float constant_of(const StridedCopy& copy) { return std::bit_cast<float>(uint32_t(copy.first)); }

}  // namespace

TraceData::TraceData(const LaunchTrace& trace, cl::CommandQueue queue, std::span<const float> a,
                     std::span<const float> b, std::span<float> c)
    : trace_(trace), queue_(std::move(queue)), c_(c) {
  const cl::Device device = queue_.getInfo<CL_QUEUE_DEVICE>();
  const GuardedBuffer::Options options{.on_host = inspect_device(device).kind == DeviceKind::cpu};
  for (const int64_t bytes : trace.buffer_bytes) {
    require_sound(bytes >= 0 && bytes / kFloatBytes <= kMaxSize);
    const int64_t index = std::ssize(buffers_);
    if (bytes > 0)
      storage_.try_emplace(index, queue_.getInfo<CL_QUEUE_CONTEXT>(), device, bytes, options);
    buffers_.push_back(bytes > 0 ? storage_.at(index).open() : cl::Buffer());
  }
  sources_[kA].size = std::ssize(a);
  sources_[kB].size = std::ssize(b);
  for (const TracedLaunch& launch : trace.launches) {
    for (const BufferUse& use : launch.uses)
      admit(use.changes, trace.buffer_bytes.at(use.buffer) / kFloatBytes);
    for (const BufferUse& use : launch.uses)
      require_sound(
          sources_.emplace(use.source, Needed{trace.buffer_bytes[use.buffer] / kFloatBytes})
              .second);
  }
  admit(trace.result, std::ssize(c));
  for (auto& [source, needed] : sources_) {
    if (needed.copies == 0) continue;
    const bool is_c = needed.copies == 1 && trace.result.size() == 1 &&
                      trace.result[0].source == source && trace.result[0].stride == 1 &&
                      trace.result[0].target == 0;
    if (source == kA || source == kB) {
      needed.words = &(source == kA ? a : b)[needed.first];
    } else if (is_c) {
      source_of_c_ = source;
    } else {
      needed.copy.resize(needed.end - needed.first);
      needed.words = needed.copy.data();
    }
  }
}

cl::Buffer TraceData::part(int64_t index, const cl_buffer_region& region) const {
  return storage_.at(index).part(buffer(index), region);
}

void TraceData::admit(const std::vector<StridedCopy>& copies, int64_t room) {
  int64_t filled = 0;
  for (const StridedCopy& copy : copies) {
    require_sound(copy.target >= filled && copy.count > 0 && copy.count <= room - copy.target);
    filled = copy.target + copy.count;
    if (copy.source == kConstantSource) continue;
    const auto known = sources_.find(copy.source);
    require_sound(known != sources_.end() && copy.stride >= -kMaxSize && copy.stride <= kMaxSize);
    Needed& needed = known->second;
    require_sound(copy.first >= 0 && copy.first < needed.size);
    const int64_t last = copy.first + (copy.count - 1) * copy.stride;
    require_sound(last >= 0 && last < needed.size);
    needed.first = std::min({needed.first, copy.first, last});
    needed.end = std::max({needed.end, copy.first + 1, last + 1});
    needed.copies++;
  }
}

// `target` is where the first copy goes.
void TraceData::gather(std::span<const StridedCopy> copies, float* target) const {
  for (const StridedCopy& copy : copies) {
    float* const to = target + (copy.target - copies[0].target);
    if (copy.source == kConstantSource) {
      std::fill_n(to, copy.count, constant_of(copy));
      continue;
    }
    const Needed& needed = sources_.at(copy.source);
    const float* const from = needed.words + (copy.first - needed.first);
    if (copy.stride == 1) std::copy_n(from, copy.count, to);
    for (int64_t i = 0; copy.stride != 1 && i < copy.count; i++) to[i] = from[i * copy.stride];
  }
}

// The copies follow each other without gaps.
void TraceData::write_span(const cl::Buffer& buffer, std::span<const StridedCopy> copies) {
  const StridedCopy& first = copies.front();
  const int64_t count = copies.back().target + copies.back().count - first.target;
  if (copies.size() == 1 && first.source == kConstantSource) {
    queue_.enqueueFillBuffer(buffer, constant_of(first), first.target * kFloatBytes,
                             count * kFloatBytes);
    return;
  }
  const float* words = nullptr;
  if (copies.size() == 1 && first.stride == 1) {
    words = sources_.at(first.source).words + (first.first - sources_.at(first.source).first);
  } else {
    staging_.resize(std::max<size_t>(staging_.size(), count));
    gather(copies, staging_.data());
    words = staging_.data();
  }
  queue_.enqueueWriteBuffer(buffer, CL_TRUE, first.target * kFloatBytes, count * kFloatBytes,
                            words);
}

void TraceData::move_before(const TracedLaunch& launch) {
  for (const BufferUse& use : launch.uses) {
    const std::span changes(use.changes);
    for (size_t first = 0, end = 1; end <= changes.size(); end++) {
      if (end < changes.size() &&
          changes[end].target == changes[end - 1].target + changes[end - 1].count)
        continue;
      write_span(buffers_[use.buffer], changes.subspan(first, end - first));
      first = end;
    }
  }
}

bool TraceData::is_read_after(const TracedLaunch& launch) const {
  return std::ranges::any_of(
      launch.uses, [&](const BufferUse& use) { return sources_.at(use.source).copies > 0; });
}

void TraceData::move_after(const TracedLaunch& launch) {
  for (const BufferUse& use : launch.uses) {
    Needed& needed = sources_.at(use.source);
    if (needed.copies == 0) continue;
    queue_.enqueueReadBuffer(buffers_[use.buffer], CL_TRUE, needed.first * kFloatBytes,
                             (needed.end - needed.first) * kFloatBytes,
                             use.source == source_of_c_ ? c_.data() : needed.copy.data());
  }
}

void TraceData::assemble_result() {
  if (source_of_c_ == kConstantSource && !trace_.result.empty())
    gather(trace_.result, &c_[trace_.result[0].target]);
}

}  // namespace sgemm
