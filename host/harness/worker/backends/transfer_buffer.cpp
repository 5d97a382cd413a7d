#include "harness/worker/backends/transfer_buffer.h"

#include <cstdlib>

#include "base/arithmetic.h"
#include "base/status.h"
#include "harness/worker/backends/svm.h"

namespace sgemm {
namespace {

using HostMemory = std::unique_ptr<void, decltype(&std::free)>;

// On a page's boundary, which lets a driver use it in place.
HostMemory host_memory(size_t bytes) {
  constexpr int64_t kPage = 4096;
  HostMemory memory(std::aligned_alloc(kPage, round_up(int64_t(bytes), kPage)), std::free);
  if (!memory) throw std::bad_alloc();
  return memory;
}

struct Block {
  cl::CommandQueue queue;
  size_t bytes;

  cl::Context context() const { return queue.getInfo<CL_QUEUE_CONTEXT>(); }
  cl::Buffer make_buffer(cl_mem_flags flags = 0, void* memory = nullptr) const {
    return {context(), CL_MEM_READ_WRITE | flags, bytes, memory};
  }
  void* map(const cl::Buffer& buffer, cl_map_flags flags) const {
    return queue.enqueueMapBuffer(buffer, CL_TRUE, flags, 0, bytes);
  }
};

class HostOnlyBuffer : public TransferBuffer {
 public:
  explicit HostOnlyBuffer(size_t bytes) : memory_(host_memory(bytes)) {}

  void* open() override { return memory_.get(); }
  void send() override {}
  const cl::Buffer& buffer() override { throw std::logic_error("the control has no buffer"); }
  const void* fetch() override { return memory_.get(); }

 private:
  HostMemory memory_;
};

// Explicit copies, from pageable or pinned memory.
class CopiedBuffer : public TransferBuffer {
 public:
  CopiedBuffer(Block block, bool pinned)
      : block_(std::move(block)),
        buffer_(block_.make_buffer()),
        pinned_(pinned ? block_.make_buffer(CL_MEM_ALLOC_HOST_PTR) : cl::Buffer()),
        pageable_(pinned ? HostMemory(nullptr, std::free) : host_memory(block_.bytes)),
        memory_(pinned ? block_.map(pinned_, CL_MAP_READ | CL_MAP_WRITE) : pageable_.get()) {}
  ~CopiedBuffer() override {
    if (!pageable_)
      clEnqueueUnmapMemObject(block_.queue(), pinned_(), memory_, 0, nullptr, nullptr);
    clFinish(block_.queue());
  }

  void* open() override { return memory_; }
  void send() override {
    block_.queue.enqueueWriteBuffer(buffer_, CL_FALSE, 0, block_.bytes, memory_);
  }
  const cl::Buffer& buffer() override { return buffer_; }
  const void* fetch() override {
    block_.queue.enqueueReadBuffer(buffer_, CL_TRUE, 0, block_.bytes, memory_);
    return memory_;
  }

 private:
  Block block_;
  cl::Buffer buffer_;
  cl::Buffer pinned_;
  HostMemory pageable_;
  void* memory_;
};

// The host maps a buffer over the driver's memory or its own. Or, for TransferMode::implicit, it
// makes one from its data, and leaves it to the driver when to move that.
class MappedBuffer : public TransferBuffer {
 public:
  MappedBuffer(Block block, TransferMode mode)
      : block_(std::move(block)),
        is_implicit_(mode == TransferMode::implicit),
        own_(mode == TransferMode::mapped ? HostMemory(nullptr, std::free)
                                          : host_memory(block_.bytes)) {
    if (!is_implicit_)
      buffer_ = block_.make_buffer(own_ ? CL_MEM_USE_HOST_PTR : CL_MEM_ALLOC_HOST_PTR, own_.get());
  }
  ~MappedBuffer() override { clFinish(block_.queue()); }

  void* open() override {
    return is_implicit_ ? own_.get()
                        : mapped_ = block_.map(buffer_, CL_MAP_WRITE_INVALIDATE_REGION);
  }
  void send() override {
    if (!is_implicit_) return close();
    buffer_ = block_.make_buffer(CL_MEM_COPY_HOST_PTR, own_.get());
  }
  const cl::Buffer& buffer() override { return buffer_; }
  const void* fetch() override { return mapped_ = block_.map(buffer_, CL_MAP_READ); }
  void close() override { block_.queue.enqueueUnmapMemObject(buffer_, mapped_); }

 private:
  Block block_;
  bool is_implicit_;
  HostMemory own_;
  cl::Buffer buffer_;
  void* mapped_ = nullptr;
};

// The host works in the shared memory, which it must map unless that is fine-grained; or it copies.
class SvmBuffer : public TransferBuffer {
 public:
  SvmBuffer(Block block, bool fine, bool copies)
      : block_(std::move(block)),
        context_(block_.context()),
        maps_(!fine && !copies),
        own_(copies ? host_memory(block_.bytes) : HostMemory(nullptr, std::free)) {
    if (!svm_.is_offered(block_.queue.getInfo<CL_QUEUE_DEVICE>(), fine)) {
      throw KernelFault(Cause::unsupported, std::string("the device has no ") +
                                                (fine ? "fine" : "coarse") +
                                                "-grained shared virtual memory");
    }
    shared_ = svm_.allocate(context_(), CL_MEM_READ_WRITE | (fine ? Svm::kFineGrainFlag : 0),
                            block_.bytes, 0);
    if (shared_ == nullptr) throw cl::Error(CL_MEM_OBJECT_ALLOCATION_FAILURE, "clSVMAlloc");
  }
  ~SvmBuffer() override {
    clFinish(block_.queue());
    buffer_ = cl::Buffer();
    svm_.release(context_(), shared_);
  }

  void* open() override { return own_ ? own_.get() : map(CL_MAP_WRITE_INVALIDATE_REGION); }
  void send() override { own_ ? copy(shared_, own_.get()) : close(); }
  // OpenCL lets a buffer use shared memory as its storage, for kernels that are not ours to call.
  const cl::Buffer& buffer() override {
    if (buffer_() == nullptr) buffer_ = block_.make_buffer(CL_MEM_USE_HOST_PTR, shared_);
    return buffer_;
  }
  void set_as_argument(cl::Kernel& kernel, cl_uint index) override {
    require(svm_.set_argument(kernel(), index, shared_), "clSetKernelArgSVMPointer");
  }
  const void* fetch() override {
    if (own_) copy(own_.get(), shared_);
    block_.queue.finish();
    return own_ ? own_.get() : map(CL_MAP_READ);
  }
  void close() override {
    if (maps_)
      require(svm_.unmap(block_.queue(), shared_, 0, nullptr, nullptr), "clEnqueueSVMUnmap");
  }

 private:
  static void require(cl_int status, const char* function) {
    if (status != CL_SUCCESS) throw cl::Error(status, function);
  }
  void* map(cl_map_flags flags) {
    if (maps_)
      require(svm_.map(block_.queue(), CL_TRUE, flags, shared_, block_.bytes, 0, nullptr, nullptr),
              "clEnqueueSVMMap");
    return shared_;
  }
  void copy(void* to, const void* from) {
    require(svm_.copy(block_.queue(), CL_FALSE, to, from, block_.bytes, 0, nullptr, nullptr),
            "clEnqueueSVMMemcpy");
  }

  Svm svm_;
  Block block_;
  cl::Context context_;
  bool maps_;
  HostMemory own_;
  void* shared_ = nullptr;
  cl::Buffer buffer_;
};

}  // namespace

std::unique_ptr<TransferBuffer> make_transfer_buffer(TransferMode mode,
                                                     const cl::CommandQueue& queue, size_t bytes) {
  const Block block{queue, bytes};
  switch (mode) {
    case TransferMode::pageable:
    case TransferMode::pinned:
      return std::make_unique<CopiedBuffer>(block, mode == TransferMode::pinned);
    case TransferMode::mapped:
    case TransferMode::use_host_ptr:
    case TransferMode::implicit:
      return std::make_unique<MappedBuffer>(block, mode);
    case TransferMode::host:
      return std::make_unique<HostOnlyBuffer>(bytes);
    default:
      return std::make_unique<SvmBuffer>(
          block, mode == TransferMode::svm_fine || mode == TransferMode::svm_fine_copy,
          mode == TransferMode::svm_coarse_copy || mode == TransferMode::svm_fine_copy);
  }
}

}  // namespace sgemm
