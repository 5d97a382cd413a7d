#pragma once

#include <array>
#include <functional>
#include <span>

#include "engine/gemm/staging.h"
#include "harness/worker/protocol.h"

namespace sgemm {

// Takes panels of the host's matrices through a device. While one is multiplied, the next is sent
// and the last one's result is fetched, each on a queue of its own.
class PanelPipeline {
 public:
  using Buffers = std::array<cl::Buffer, 3>;
  using Multiply = std::function<void(const Panel&, const Buffers&)>;

  // `queue` is the one that `Multiply` uses.
  PanelPipeline(const cl::CommandQueue& queue, const Shape& whole,
                const std::array<std::span<float>, 3>& matrices);

  void run(const Stream& stream, const Multiply& multiply);

 private:
  struct Slot {
    cl::Buffer buffer;
    int64_t floats = 0;
  };

  Lines lines_of(const Panel& panel, Matrix matrix) const;
  cl::Buffer buffer_for(const Panel& panel, Matrix matrix, size_t slot);
  void send(const Panel& panel, Matrix matrix, const cl::Buffer& buffer);
  void fetch(const Panel& panel, const cl::Buffer& buffer);

  cl::CommandQueue queue_;
  cl::CommandQueue sending_queue_;
  Staging sender_;
  Staging fetcher_;
  Shape whole_;
  std::array<std::span<float>, 3> matrices_;
  std::array<std::array<Slot, 2>, 3> slots_;
  // Dense copies of a panel that must be transposed, or added to C.
  std::vector<float> outgoing_;
  std::vector<float> incoming_;
};

}  // namespace sgemm
