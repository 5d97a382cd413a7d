#include "worker/backends/script_data.h"

#include <algorithm>
#include <bit>

#include "core/arithmetic.h"
#include "core/shape.h"
#include "core/status.h"

namespace sgemm {
namespace {

void require_sound(bool holds) {
  if (!holds) throw KernelFault(Status::refused, "its moves of data reach outside their buffers");
}

float constant_of(const Stretch& stretch) { return std::bit_cast<float>(uint32_t(stretch.first)); }

}  // namespace

ScriptData::ScriptData(const Script& script, cl::CommandQueue queue, std::span<const float> a,
                       std::span<const float> b, std::span<float> c)
    : script_(script), queue_(std::move(queue)), c_(c) {
  constexpr int64_t kSlackBytes = 65536;  // a small overrun is for Oclgrind to find
  for (const int64_t bytes : script.buffer_bytes) {
    require_sound(bytes >= 0 && bytes / kFloatBytes <= kMaxSize);
    buffers_.push_back(bytes == 0 ? cl::Buffer()
                                  : cl::Buffer(queue_.getInfo<CL_QUEUE_CONTEXT>(),
                                               CL_MEM_READ_WRITE, bytes + kSlackBytes));
  }
  sources_[kA].size = std::ssize(a);
  sources_[kB].size = std::ssize(b);
  for (const ScriptLaunch& launch : script.launches) {
    for (const BufferUse& use : launch.uses)
      admit(use.changes, script.buffer_bytes.at(use.buffer) / kFloatBytes);
    for (const BufferUse& use : launch.uses)
      require_sound(
          sources_.emplace(use.source, Needed{script.buffer_bytes[use.buffer] / kFloatBytes})
              .second);
  }
  admit(script.result, std::ssize(c));
  for (auto& [source, needed] : sources_) {
    if (needed.stretches == 0) continue;
    const bool is_c = needed.stretches == 1 && script.result.size() == 1 &&
                      script.result[0].source == source && script.result[0].stride == 1 &&
                      script.result[0].target == 0;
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

void ScriptData::admit(const std::vector<Stretch>& stretches, int64_t room) {
  int64_t filled = 0;
  for (const Stretch& stretch : stretches) {
    require_sound(stretch.target >= filled && stretch.count > 0 &&
                  stretch.count <= room - stretch.target);
    filled = stretch.target + stretch.count;
    if (stretch.source == kConstantSource) continue;
    const auto known = sources_.find(stretch.source);
    require_sound(known != sources_.end() && stretch.stride >= -kMaxSize &&
                  stretch.stride <= kMaxSize);
    Needed& needed = known->second;
    require_sound(stretch.first >= 0 && stretch.first < needed.size);
    const int64_t last = stretch.first + (stretch.count - 1) * stretch.stride;
    require_sound(last >= 0 && last < needed.size);
    needed.first = std::min({needed.first, stretch.first, last});
    needed.end = std::max({needed.end, stretch.first + 1, last + 1});
    needed.stretches++;
  }
}

// `target` is where the first stretch goes.
void ScriptData::gather(std::span<const Stretch> stretches, float* target) const {
  for (const Stretch& stretch : stretches) {
    float* const to = target + (stretch.target - stretches[0].target);
    if (stretch.source == kConstantSource) {
      std::fill_n(to, stretch.count, constant_of(stretch));
      continue;
    }
    const Needed& needed = sources_.at(stretch.source);
    const float* const from = needed.words + (stretch.first - needed.first);
    if (stretch.stride == 1) std::copy_n(from, stretch.count, to);
    for (int64_t i = 0; stretch.stride != 1 && i < stretch.count; i++)
      to[i] = from[i * stretch.stride];
  }
}

// They follow each other without gaps.
void ScriptData::write_span(const cl::Buffer& buffer, std::span<const Stretch> stretches) {
  const Stretch& first = stretches.front();
  const int64_t count = stretches.back().target + stretches.back().count - first.target;
  if (stretches.size() == 1 && first.source == kConstantSource) {
    queue_.enqueueFillBuffer(buffer, constant_of(first), first.target * kFloatBytes,
                             count * kFloatBytes);
    return;
  }
  const float* words = nullptr;
  if (stretches.size() == 1 && first.stride == 1) {
    words = sources_.at(first.source).words + (first.first - sources_.at(first.source).first);
  } else {
    staging_.resize(std::max<size_t>(staging_.size(), count));
    gather(stretches, staging_.data());
    words = staging_.data();
  }
  queue_.enqueueWriteBuffer(buffer, CL_TRUE, first.target * kFloatBytes, count * kFloatBytes,
                            words);
}

void ScriptData::move_before(const ScriptLaunch& launch) {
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

bool ScriptData::is_read_after(const ScriptLaunch& launch) const {
  return std::ranges::any_of(
      launch.uses, [&](const BufferUse& use) { return sources_.at(use.source).stretches > 0; });
}

void ScriptData::move_after(const ScriptLaunch& launch) {
  for (const BufferUse& use : launch.uses) {
    Needed& needed = sources_.at(use.source);
    if (needed.stretches == 0) continue;
    queue_.enqueueReadBuffer(buffers_[use.buffer], CL_TRUE, needed.first * kFloatBytes,
                             (needed.end - needed.first) * kFloatBytes,
                             use.source == source_of_c_ ? c_.data() : needed.copy.data());
  }
}

void ScriptData::assemble_result() {
  if (source_of_c_ == kConstantSource && !script_.result.empty())
    gather(script_.result, &c_[script_.result[0].target]);
}

}  // namespace sgemm
