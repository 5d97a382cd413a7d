#include "harness/worker/host_code/tracer.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <set>

#include "base/arithmetic.h"
#include "base/status.h"

namespace sgemm {
namespace {

// All are ordinary floats, which any copy keeps. Products of the inputs' tags overflow, so a
// warm-up launch on them leaves nothing that looks like a tag.
constexpr uint32_t kFirstBufferTag = 0x1000'0000;
constexpr uint32_t kFirstInputTag = 0x6000'0000;
constexpr uint32_t kEndOfTags = 0x7F80'0000;
constexpr int64_t kMostCopies = 300'000;
constexpr size_t kMostLaunches = 4096;
constexpr int64_t kNoSource = -2;

bool extends(StridedCopy& copy, const StridedCopy& word) {
  if (word.source != copy.source || word.target != copy.target + copy.count) return false;
  if (copy.count == 1 && word.source != kConstantSource) copy.stride = word.first - copy.first;
  if (word.first != copy.first + copy.count * copy.stride) return false;
  copy.count++;
  return true;
}

}  // namespace

Tracer::Tracer(std::span<float> a, std::span<float> b) : next_tag_(kFirstBufferTag) {
  uint32_t next = kFirstInputTag;
  for (const std::span<float> input : {a, b}) tag(input, next, kEndOfTags);
}

// Returns the new source's number.
int64_t Tracer::tag(std::span<float> words, uint32_t& next, uint32_t end) {
  const int64_t source = std::ssize(tags_);
  overflowed_ |= words.size() >= end - next;
  if (overflowed_) return source;
  tags_[next] = {std::ssize(words), source};
  for (float& word : words) word = std::bit_cast<float>(next++);
  next++;
  return source;
}

StridedCopy Tracer::origin_of(float word, int64_t target) const {
  const auto bits = std::bit_cast<uint32_t>(word);
  if (const auto after = tags_.upper_bound(bits); after != tags_.begin()) {
    const auto& [first, tags] = *std::prev(after);
    if (bits - first < tags.count) return {target, 1, tags.source, bits - first};
  }
  return {target, 1, kConstantSource, bits};
}

std::vector<StridedCopy> Tracer::copies_of(std::span<const float> words, int64_t unchanged_source) {
  std::vector<StridedCopy> copies;
  for (int64_t i = 0; i < std::ssize(words) && !overflowed_; i++) {
    const StridedCopy word = origin_of(words[i], i);
    if (word.source == unchanged_source && word.first == i) continue;
    if (!copies.empty() && extends(copies.back(), word)) continue;
    copies.push_back(word);
    overflowed_ = ++copies_ > kMostCopies;
  }
  return copies;
}

void Tracer::add_buffer(cl_mem buffer) {
  handles_[buffer] = {std::ssize(buffers_)};
  buffers_.emplace_back(buffer, true);
  trace_.buffer_bytes.push_back(0);  // until a launch uses it
  last_sources_.push_back(kNoSource);
}

void Tracer::add_part(cl_mem part, cl_mem buffer, const cl_buffer_region& region) {
  add_buffer(part);
  if (const auto whole = handles_.find(buffer); whole != handles_.end())
    handles_[part] = {whole->second.buffer, int64_t(region.origin), int64_t(region.size)};
}

void Tracer::set_argument(cl_kernel kernel, cl_uint index, size_t size, const void* value) {
  cl_mem handle = nullptr;
  if (value != nullptr && size == sizeof(cl_mem)) std::memcpy(&handle, value, size);
  const auto known = handles_.find(handle);
  arguments_[kernel][index] =
      known != handles_.end() ? known->second
      : value == nullptr      ? TracedArgument{.size = int64_t(size)}
                              : TracedArgument{.value = {static_cast<const char*>(value), size}};
}

BufferUse Tracer::use(const cl::CommandQueue& queue, int64_t buffer) {
  trace_.buffer_bytes[buffer] = int64_t(buffers_[buffer].getInfo<CL_MEM_SIZE>());
  std::vector<float> words(trace_.buffer_bytes[buffer] / kFloatBytes);
  queue.enqueueReadBuffer(buffers_[buffer], CL_TRUE, 0, words.size() * kFloatBytes, words.data());
  BufferUse result{buffer, copies_of(words, last_sources_[buffer])};
  result.source = last_sources_[buffer] = tag(words, next_tag_, kFirstInputTag);
  queue.enqueueWriteBuffer(buffers_[buffer], CL_FALSE, 0, words.size() * kFloatBytes, words.data());
  queue.finish();  // the queue may be out of order, and a blocking write need not have written
  return result;
}

void Tracer::record(const cl::CommandQueue& queue, const cl::Kernel& kernel, TracedLaunch launch) {
  overflowed_ |= trace_.launches.size() == kMostLaunches;
  if (overflowed_) return;
  // One queue may wait for an event of another.
  for (const cl::CommandQueue& other : queues_) other.flush();
  for (const cl::CommandQueue& other : queues_) other.finish();
  const cl::Program program = kernel.getInfo<CL_KERNEL_PROGRAM>();
  const TracedProgram text{program.getInfo<CL_PROGRAM_SOURCE>(), programs_[program()].second};
  launch.program = std::ranges::find(trace_.programs, text) - trace_.programs.begin();
  if (launch.program == std::ssize(trace_.programs)) trace_.programs.push_back(text);
  launch.entry = kernel.getInfo<CL_KERNEL_FUNCTION_NAME>();
  std::set<int64_t> buffers;
  for (cl_uint i = 0; i < kernel.getInfo<CL_KERNEL_NUM_ARGS>(); i++)
    buffers.insert(launch.arguments.emplace_back(arguments_[kernel()][i]).buffer);
  buffers.erase(-1);
  for (const int64_t buffer : buffers) launch.uses.push_back(use(queue, buffer));
  trace_.launches.push_back(std::move(launch));
}

LaunchTrace Tracer::finish(std::span<const float> c) {
  trace_.result = copies_of(c, kNoSource);
  if (overflowed_)
    throw KernelFault(
        Cause::refused,
        "the host code makes too many launches, or copies data in too many pieces, to be traced");
  return trace_;
}

}  // namespace sgemm
