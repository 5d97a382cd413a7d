#pragma once

#include <memory>
#include <mutex>

#include "engine/gemm/gemm.h"

namespace sgemm {

// What the library holds for one device in one context: Gemm with the stored rates and tunings, and
// the disk cache. Threads take turns to queue their work.
class Engine {
 public:
  Engine(cl::Context context, cl::Device device)
      : context_(std::move(context)), device_(std::move(device)) {}

  const cl::Context& context() const { return context_; }
  const cl::Device& device() const { return device_; }

  // As Gemm::enqueue.
  void enqueue(Arithmetic arithmetic, const cl::CommandQueue& queue, const Problem& problem,
               const std::array<cl::Buffer, 3>& buffers, const Events& after, cl::Event* done);

 private:
  Gemm& gemm_for(Arithmetic arithmetic);
  GemmOptions options_for(Arithmetic arithmetic) const;

  cl::Context context_;
  cl::Device device_;
  std::mutex turn_;
  std::map<Arithmetic, Gemm> gemms_;
  std::string why_no_split_;
};

// The engine for a queue's context and device. Only those that were used last are kept, so that a
// program which never releases its contexts here does not keep them all alive.
std::shared_ptr<Engine> engine_for(const cl::CommandQueue& queue);
// Null means every context. A call in progress keeps its engine until it returns.
void release_engines(cl_context context);

}  // namespace sgemm
