#include "harness/worker/backends/transfer_buffer.h"

#include <cstdlib>

#include "base/arithmetic.h"
#include "base/status.h"
#include "harness/worker/backends/svm.h"

namespace sgemm {
namespace {

// What the modes have in common. Those that ask for it get a block of the host's own memory, on a
// page's boundary, which lets a driver use it in place.
class BasicBuffer : public TransferBuffer {
 public:
  BasicBuffer(cl::CommandQueue queue, size_t bytes, bool owns_memory)
      : queue_(std::move(queue)), bytes_(bytes) {
    constexpr int64_t kPage = 4096;
    if (owns_memory) own_.reset(std::aligned_alloc(kPage, round_up(int64_t(bytes), kPage)));
    if (owns_memory && !own_) throw std::bad_alloc();
  }

  const cl::Buffer& buffer() override { return buffer_; }

 protected:
  cl::Context context() const { return queue_.getInfo<CL_QUEUE_CONTEXT>(); }
  cl::Buffer make_buffer(cl_mem_flags flags = 0, void* memory = nullptr) const {
    return {context(), CL_MEM_READ_WRITE | flags, bytes_, memory};
  }
  void* map_buffer(const cl::Buffer& buffer, cl_map_flags flags) const {
    return queue_.enqueueMapBuffer(buffer, CL_TRUE, flags, 0, bytes_);
  }

  cl::CommandQueue queue_;
  size_t bytes_;
  std::unique_ptr<void, decltype(&std::free)> own_{nullptr, std::free};
  cl::Buffer buffer_;  // which may use `own_`, and so goes first
};

class HostOnlyBuffer : public BasicBuffer {
 public:
  HostOnlyBuffer(const cl::CommandQueue& queue, size_t bytes) : BasicBuffer(queue, bytes, true) {}

  void* open() override { return own_.get(); }
  void send() override {}
  const cl::Buffer& buffer() override { throw std::logic_error("the host mode has no buffer"); }
  const void* fetch() override { return own_.get(); }
};

// Explicit copies, from pageable or pinned memory.
class CopiedBuffer : public BasicBuffer {
 public:
  CopiedBuffer(const cl::CommandQueue& queue, size_t bytes, bool pinned)
      : BasicBuffer(queue, bytes, !pinned) {
    buffer_ = make_buffer();
    if (pinned) pinned_ = make_buffer(CL_MEM_ALLOC_HOST_PTR);
    memory_ = pinned ? map_buffer(pinned_, CL_MAP_READ | CL_MAP_WRITE) : own_.get();
  }
  ~CopiedBuffer() override {
    if (!own_) clEnqueueUnmapMemObject(queue_(), pinned_(), memory_, 0, nullptr, nullptr);
    clFinish(queue_());
  }

  void* open() override { return memory_; }
  void send() override { queue_.enqueueWriteBuffer(buffer_, CL_FALSE, 0, bytes_, memory_); }
  const void* fetch() override {
    queue_.enqueueReadBuffer(buffer_, CL_TRUE, 0, bytes_, memory_);
    return memory_;
  }

 private:
  cl::Buffer pinned_;
  void* memory_ = nullptr;
};

// The host maps a buffer over the driver's memory or its own. Or, for TransferMode::implicit, it
// makes one from its data, and leaves it to the driver when to move that.
class MappedBuffer : public BasicBuffer {
 public:
  MappedBuffer(const cl::CommandQueue& queue, size_t bytes, TransferMode mode)
      : BasicBuffer(queue, bytes, mode != TransferMode::mapped),
        is_implicit_(mode == TransferMode::implicit) {
    if (!is_implicit_)
      buffer_ = make_buffer(own_ ? CL_MEM_USE_HOST_PTR : CL_MEM_ALLOC_HOST_PTR, own_.get());
  }
  ~MappedBuffer() override { clFinish(queue_()); }

  void* open() override {
    return is_implicit_ ? own_.get()
                        : mapped_ = map_buffer(buffer_, CL_MAP_WRITE_INVALIDATE_REGION);
  }
  void send() override {
    if (!is_implicit_) return close();
    buffer_ = make_buffer(CL_MEM_COPY_HOST_PTR, own_.get());
  }
  const void* fetch() override { return mapped_ = map_buffer(buffer_, CL_MAP_READ); }
  void close() override { queue_.enqueueUnmapMemObject(buffer_, mapped_); }

 private:
  bool is_implicit_;
  void* mapped_ = nullptr;
};

// The host works in the shared memory, which it must map unless that is fine-grained; or it copies.
class SvmBuffer : public BasicBuffer {
 public:
  SvmBuffer(const cl::CommandQueue& queue, size_t bytes, bool fine, bool copies)
      : BasicBuffer(queue, bytes, copies), context_(context()), maps_(!fine && !copies) {
    if (!svm_.is_offered(queue_.getInfo<CL_QUEUE_DEVICE>(), fine)) {
      throw KernelFault(Cause::unsupported, std::string("the device has no ") +
                                                (fine ? "fine" : "coarse") +
                                                "-grained shared virtual memory");
    }
    shared_ =
        svm_.allocate(context_(), CL_MEM_READ_WRITE | (fine ? Svm::kFineGrainFlag : 0), bytes_, 0);
    if (shared_ == nullptr) throw cl::Error(CL_MEM_OBJECT_ALLOCATION_FAILURE, "clSVMAlloc");
  }
  ~SvmBuffer() override {
    clFinish(queue_());
    buffer_ = cl::Buffer();
    svm_.release(context_(), shared_);
  }

  void* open() override { return own_ ? own_.get() : map(CL_MAP_WRITE_INVALIDATE_REGION); }
  void send() override { own_ ? copy(shared_, own_.get()) : close(); }
  // OpenCL lets a buffer use shared memory as its storage, for kernels that are not ours to call.
  const cl::Buffer& buffer() override {
    if (buffer_() == nullptr) buffer_ = make_buffer(CL_MEM_USE_HOST_PTR, shared_);
    return buffer_;
  }
  void set_as_argument(cl::Kernel& kernel, cl_uint index) override {
    require(svm_.set_argument(kernel(), index, shared_), "clSetKernelArgSVMPointer");
  }
  const void* fetch() override {
    if (own_) copy(own_.get(), shared_);
    queue_.finish();
    return own_ ? own_.get() : map(CL_MAP_READ);
  }
  void close() override {
    if (maps_) require(svm_.unmap(queue_(), shared_, 0, nullptr, nullptr), "clEnqueueSVMUnmap");
  }

 private:
  static void require(cl_int status, const char* function) {
    if (status != CL_SUCCESS) throw cl::Error(status, function);
  }
  void* map(cl_map_flags flags) {
    if (maps_)
      require(svm_.map(queue_(), CL_TRUE, flags, shared_, bytes_, 0, nullptr, nullptr),
              "clEnqueueSVMMap");
    return shared_;
  }
  void copy(void* to, const void* from) {
    require(svm_.copy(queue_(), CL_FALSE, to, from, bytes_, 0, nullptr, nullptr),
            "clEnqueueSVMMemcpy");
  }

  Svm svm_;
  cl::Context context_;
  bool maps_;
  void* shared_ = nullptr;
};

}  // namespace

std::unique_ptr<TransferBuffer> make_transfer_buffer(TransferMode mode,
                                                     const cl::CommandQueue& queue, size_t bytes) {
  switch (mode) {
    case TransferMode::pageable:
    case TransferMode::pinned:
      return std::make_unique<CopiedBuffer>(queue, bytes, mode == TransferMode::pinned);
    case TransferMode::mapped:
    case TransferMode::use_host_ptr:
    case TransferMode::implicit:
      return std::make_unique<MappedBuffer>(queue, bytes, mode);
    case TransferMode::host:
      return std::make_unique<HostOnlyBuffer>(queue, bytes);
    default:
      return std::make_unique<SvmBuffer>(
          queue, bytes, mode == TransferMode::svm_fine || mode == TransferMode::svm_fine_copy,
          mode == TransferMode::svm_coarse_copy || mode == TransferMode::svm_fine_copy);
  }
}

}  // namespace sgemm
