#include "harness/worker/host_code/buffer_guards.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "base/error.h"
#include "base/format.h"
#include "base/strings.h"

namespace sgemm {
namespace {

using ReleaseFlag = std::shared_ptr<std::atomic<bool>>;

void CL_CALLBACK on_release(cl_mem /*buffer*/, void* flag) {
  const std::unique_ptr<ReleaseFlag> owned(static_cast<ReleaseFlag*>(flag));
  **owned = true;
}

// The caller takes over the reference.
cl_mem handed_over(cl::Buffer buffer, cl_int* status) {
  if (status != nullptr) *status = CL_SUCCESS;
  return std::exchange(buffer(), nullptr);
}

std::string argument_name(cl_kernel kernel, cl_uint index) {
  std::array<char, 64> name{};
  return clGetKernelArgInfo(kernel, index, CL_KERNEL_ARG_NAME, name.size() - 1, name.data(),
                            nullptr) == CL_SUCCESS
             ? name.data()
             : formatted("argument_{}", index);
}

std::string overrun_message(const Overrun& overrun, const std::string& name, int64_t bytes) {
  const std::string size = counted(bytes / kFloatBytes, "element");
  const char* const where = overrun.index < 0 ? "before the start" : "past the end";
  if (name.empty())
    return formatted("the host code {} out of bounds, {} of a mapped buffer of {}",
                     overrun.wrote ? "wrote" : "read", where, size);
  return formatted("a kernel {}, and the buffer {} has {}; check the bounds tests and the strides",
                   overrun.wrote ? formatted("wrote out of bounds at {}[{}]", name, overrun.index)
                                 : formatted("read out of bounds, {} of {}", where, name),
                   name, size);
}

// What a kernel gets in place of a buffer in the host code's own memory.
class StandIn {
 public:
  StandIn(const cl::CommandQueue& queue, cl_mem original, const GuardedBuffer::Options& options)
      : queue_(queue),
        original_(original, true),
        before_(original_.getInfo<CL_MEM_SIZE>()),
        guards_(queue.getInfo<CL_QUEUE_CONTEXT>(), queue.getInfo<CL_QUEUE_DEVICE>(),
                std::ssize(before_), options) {
    queue_.enqueueReadBuffer(original_, CL_TRUE, 0, before_.size(), before_.data());
    buffer_ = guards_.open(before_.data());
  }

  const cl::Buffer& buffer() const { return buffer_; }
  const GuardedBuffer& guards() const { return guards_; }

  // Only from the first change to the last, as another queue may be filling the rest.
  void copy_back() const {
    const auto* const after = static_cast<const char*>(
        queue_.enqueueMapBuffer(buffer_, CL_TRUE, CL_MAP_READ, 0, before_.size()));
    size_t end = before_.size();
    const size_t first = std::memcmp(after, before_.data(), end) == 0
                             ? end
                             : std::mismatch(after, after + end, before_.data()).first - after;
    while (end > first && after[end - 1] == before_[end - 1]) end--;
    if (first < end)
      queue_.enqueueWriteBuffer(original_, CL_TRUE, first, end - first, after + first);
    queue_.enqueueUnmapMemObject(buffer_, const_cast<char*>(after));
    queue_.finish();
  }

 private:
  cl::CommandQueue queue_;
  cl::Buffer original_;
  std::vector<char> before_;
  GuardedBuffer guards_;
  cl::Buffer buffer_;
};

}  // namespace

void BufferGuards::adopt(cl_mem buffer, Handle handle) {
  drop_released();  // the driver may have given a released buffer's address to this one
  handle.is_released = std::make_shared<std::atomic<bool>>(false);
  clSetMemObjectDestructorCallback(buffer, on_release, new ReleaseFlag(handle.is_released));
  handles_[buffer] = std::move(handle);
}

void BufferGuards::drop_released() {
  for (auto at = handles_.begin(); at != handles_.end();) {
    if (!*at->second.is_released) {
      ++at;
      continue;
    }
    const std::shared_ptr<Storage> storage = std::move(at->second.storage);
    at = handles_.erase(at);
    if (storage.use_count() > 1 || !storage->guards) continue;
    guarded_--;
    inspect(*storage->guards, *storage);
  }
}

void BufferGuards::inspect(const GuardedBuffer& guards, const Storage& storage) {
  try {
    if (const std::optional<Overrun> overrun = guards.audit())
      overruns_.try_emplace({!overrun->wrote, storage.number},
                            overrun_message(*overrun, storage.name, guards.bytes()));
  } catch (const cl::Error&) {
    return;  // a kernel has brought the device down, which the host code's own calls show
  }
}

cl_mem BufferGuards::create(cl_context context, cl_mem_flags flags, size_t size, void* memory,
                            cl_int* status) {
  const std::lock_guard lock(mutex_);
  drop_released();
  const auto storage = std::make_shared<Storage>();
  storage->number = made_++;
  const bool is_own = (flags & CL_MEM_USE_HOST_PTR) != 0;
  const bool is_valid = size > 0 && size <= device_.getInfo<CL_DEVICE_MAX_MEM_ALLOC_SIZE>() &&
                        (memory != nullptr) == ((flags & CL_MEM_COPY_HOST_PTR) != 0);
  cl_mem buffer = nullptr;
  if (!is_own && is_valid && guarded_ < kMostBuffers) {
    GuardedBuffer::Options options = options_;
    options.pinned = (flags & CL_MEM_ALLOC_HOST_PTR) != 0;
    try {
      storage->guards.emplace(cl::Context(context, true), device_, size, options);
      buffer = handed_over(storage->guards->open(memory), status);
      guarded_++;
    } catch (const std::exception&) {
      storage->guards.reset();  // the driver gives a plain buffer, or its own error
    }
  }
  if (buffer == nullptr)
    buffer = clCreateBuffer(context, flags & kPlacementFlags, size, memory, status);
  if (buffer != nullptr && (is_own || storage->guards)) adopt(buffer, {storage, flags});
  return buffer;
}

cl_mem BufferGuards::create_part(cl_mem buffer, cl_buffer_create_type type, const void* region,
                                 cl_int* status) {
  const std::lock_guard lock(mutex_);
  drop_released();
  const auto known = handles_.find(buffer);
  if (known == handles_.end() || known->second.parent != nullptr ||
      type != CL_BUFFER_CREATE_TYPE_REGION || region == nullptr)
    return clCreateSubBuffer(buffer, 0, type, region, status);
  const Handle whole = known->second;
  const auto& range = *static_cast<const cl_buffer_region*>(region);
  cl_mem part = nullptr;
  try {
    part = whole.storage->guards
               ? handed_over(whole.storage->guards->part(cl::Buffer(buffer, true), range), status)
               : clCreateSubBuffer(buffer, 0, type, region, status);
  } catch (const cl::Error& error) {
    if (status != nullptr) *status = error.err();
  }
  if (part != nullptr) adopt(part, {whole.storage, whole.flags, buffer, range.origin});
  return part;
}

cl_int BufferGuards::get_info(cl_mem buffer, cl_mem_info name, size_t room, void* value,
                              size_t* size) {
  const cl_int status = clGetMemObjectInfo(buffer, name, room, value, size);
  const std::lock_guard lock(mutex_);
  drop_released();
  const auto known = handles_.find(buffer);
  if (status != CL_SUCCESS || value == nullptr || known == handles_.end()) return status;
  const Handle& handle = known->second;
  if (name == CL_MEM_FLAGS) *static_cast<cl_mem_flags*>(value) = handle.flags;
  if (name == CL_MEM_OFFSET) *static_cast<size_t*>(value) = handle.origin;
  if (name == CL_MEM_ASSOCIATED_MEMOBJECT) *static_cast<cl_mem*>(value) = handle.parent;
  if (name == CL_MEM_HOST_PTR && handle.storage->guards) *static_cast<void**>(value) = nullptr;
  return status;
}

void BufferGuards::note_argument(cl_kernel kernel, cl_uint index, size_t size, const void* value) {
  cl_mem buffer = nullptr;
  if (value != nullptr && size == sizeof(cl_mem)) std::memcpy(&buffer, value, size);
  const std::lock_guard lock(mutex_);
  arguments_[kernel][index] = buffer;
}

cl_int BufferGuards::launch(cl_command_queue queue, cl_kernel kernel,
                            std::span<const cl_event> waits,
                            const std::function<cl_int()>& enqueue) {
  const std::lock_guard lock(mutex_);
  drop_released();
  cl_uint count = 0;  // an earlier kernel at this address may have had more
  clGetKernelInfo(kernel, CL_KERNEL_NUM_ARGS, sizeof count, &count, nullptr);
  Arguments own;
  int64_t bytes = 0;
  for (const auto& [index, buffer] : arguments_[kernel]) {
    const auto known = handles_.find(buffer);
    if (index >= count || known == handles_.end()) continue;
    Storage& storage = *known->second.storage;
    if (storage.name.empty()) storage.name = argument_name(kernel, index);
    if (storage.guards) continue;
    own[index] = buffer;
    bytes += int64_t(cl::Buffer(buffer, true).getInfo<CL_MEM_SIZE>());
  }
  if (options_.on_host && options_.watched) GuardedMemory::catch_faults();
  if (own.empty() || !may_wait_ || bytes > kMostCopiedAtOnce || (copied_ += bytes) > kMostCopied)
    return enqueue();
  std::optional<cl_int> status;
  try {
    if (!waits.empty()) clWaitForEvents(cl_uint(waits.size()), waits.data());
    return launch_on_copies(cl::CommandQueue(queue, true), cl::Kernel(kernel, true), own,
                            [&] { return *(status = enqueue()); });
  } catch (const cl::Error& error) {
    // Before the launch, it was our own copying that failed.
    return status ? error.err() : enqueue();
  } catch (const MachineError&) {
    return enqueue();  // there was no room for the copies
  }
}

cl_int BufferGuards::launch_on_copies(const cl::CommandQueue& queue, cl::Kernel kernel,
                                      const Arguments& arguments,
                                      const std::function<cl_int()>& enqueue) {
  queue.finish();
  std::map<cl_mem, StandIn> stand_ins;
  for (const auto& [index, buffer] : arguments)
    stand_ins.try_emplace(buffer, queue, buffer, options_);
  for (const auto& [index, buffer] : arguments) kernel.setArg(index, stand_ins.at(buffer).buffer());
  const cl_int status = enqueue();
  for (const auto& [index, buffer] : arguments) kernel.setArg(index, sizeof(cl_mem), &buffer);
  queue.finish();
  for (const auto& [buffer, stand_in] : stand_ins) {
    stand_in.copy_back();
    inspect(stand_in.guards(), *handles_.at(buffer).storage);
  }
  return status;
}

void BufferGuards::audit() {
  const std::lock_guard lock(mutex_);
  drop_released();
  std::map<int64_t, const Storage*> live;
  for (const auto& [buffer, handle] : handles_) live[handle.storage->number] = handle.storage.get();
  for (const auto& [number, storage] : live) {
    if (storage->guards) inspect(*storage->guards, *storage);
  }
  if (!overruns_.empty()) throw KernelFault(Cause::overrun, overruns_.begin()->second);
}

}  // namespace sgemm
