#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <memory>
#include <mutex>

#include "harness/worker/backends/guarded_buffer.h"

namespace sgemm {

// The flags of a buffer that are heeded. Any access is allowed, as real drivers allow it.
constexpr cl_mem_flags kPlacementFlags =
    CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR;

// Gives host code GuardedBuffers that behave as the buffers that it asked for. Any thread may call.
class BufferGuards {
 public:
  // Buffers that are made while so many others are in use get no guards.
  static constexpr int64_t kMostBuffers = 64;
  // Of the host code's own memory that is copied, for one launch and for one of its functions.
  static constexpr int64_t kMostCopiedAtOnce = 256 * kMebibyte;
  static constexpr int64_t kMostCopied = 4096 * kMebibyte;

  BufferGuards(cl::Device device, const GuardedBuffer::Options& options)
      : device_(std::move(device)), options_(options) {}

  // As the OpenCL functions.
  cl_mem create(cl_context context, cl_mem_flags flags, size_t size, void* memory, cl_int* status);
  cl_mem create_part(cl_mem buffer, cl_buffer_create_type type, const void* region, cl_int* status);
  cl_int get_info(cl_mem buffer, cl_mem_info name, size_t room, void* value, size_t* size);

  void note_argument(cl_kernel kernel, cl_uint index, size_t size, const void* value);
  // A launch may wait for what the host code does next, so none may be waited for from now on.
  void note_user_event() { may_wait_ = false; }
  void note_new_step() { copied_ = 0; }

  // Calls `enqueue`, which launches the kernel. Memory of the host code's own (CL_MEM_USE_HOST_PTR)
  // cannot have red zones, so the kernel then runs on guarded copies, and this waits for it.
  cl_int launch(cl_command_queue queue, cl_kernel kernel, std::span<const cl_event> waits,
                const std::function<cl_int()>& enqueue);

  // Throws an `overrun` KernelFault if any access so far went outside a buffer.
  void audit();

 private:
  struct Storage {
    int64_t number = 0;                   // in the order of their making
    std::optional<GuardedBuffer> guards;  // none for the host code's own memory
    std::string name;                     // of the first kernel argument that it was
  };

  // A buffer or sub-buffer as the host code knows it.
  struct Handle {
    std::shared_ptr<Storage> storage;
    cl_mem_flags flags = 0;
    cl_mem parent = nullptr;
    size_t origin = 0;
    std::shared_ptr<std::atomic<bool>> is_released;
  };

  using Arguments = std::map<cl_uint, cl_mem>;

  void adopt(cl_mem buffer, Handle handle);
  void drop_released();
  void inspect(const GuardedBuffer& guards, const Storage& storage);
  cl_int launch_on_copies(const cl::CommandQueue& queue, cl::Kernel kernel,
                          const Arguments& arguments, const std::function<cl_int()>& enqueue);

  cl::Device device_;
  GuardedBuffer::Options options_;
  std::atomic<bool> may_wait_ = true;
  std::atomic<int64_t> copied_ = 0;
  std::mutex mutex_;  // for the rest
  int64_t made_ = 0;
  int64_t guarded_ = 0;
  std::map<cl_mem, Handle> handles_;
  std::map<cl_kernel, Arguments> arguments_;
  // The first is reported: writes before reads, and then by the buffer's number.
  std::map<std::pair<bool, int64_t>, std::string> overruns_;
};

}  // namespace sgemm
