#include "engine/gemm/staging.h"

#include <algorithm>

#include "base/arithmetic.h"
#include "base/parallel.h"

namespace sgemm {
namespace {

constexpr int64_t kHalfFloats = 32 * kMebibyte / kFloatBytes;
constexpr int64_t kBlockBytes = 2 * kHalfFloats * kFloatBytes;

// The part of the buffer that one half holds.
struct Piece {
  Piece(const Lines& lines, int64_t index)
      : first(index * kHalfFloats), count(std::min(kHalfFloats, lines.device_floats() - first)) {}

  int64_t first, count;
};

// Calls copy(in the host's memory, in the half, floats) for all the elements of the piece.
template <class Copy>
void for_each_run(const Lines& lines, const Piece& piece, float* half, const Copy& copy) {
  parallel_ranges(piece.count, 1, [&](int64_t first, int64_t last) {
    const int64_t start = piece.first + first;
    const int64_t end = piece.first + last;
    for (int64_t line = start / lines.device_leading; line * lines.device_leading < end; line++) {
      const int64_t line_start = line * lines.device_leading;
      const int64_t from = std::max(start, line_start);
      const int64_t to = std::min(end, line_start + lines.length);
      if (from < to) {
        copy(lines.at + line * lines.host_leading + from - line_start, half + (from - piece.first),
             to - from);
      }
    }
  });
}

}  // namespace

Staging::Staging(cl::CommandQueue queue)
    : queue_(std::move(queue)),
      pinned_(queue_.getInfo<CL_QUEUE_CONTEXT>(), CL_MEM_ALLOC_HOST_PTR, kBlockBytes),
      block_(static_cast<float*>(
          queue_.enqueueMapBuffer(pinned_, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, kBlockBytes))) {}

Staging::~Staging() {
  clEnqueueUnmapMemObject(queue_(), pinned_(), block_, 0, nullptr, nullptr);
  clFinish(queue_());
}

float* Staging::wait_for(int64_t half) {
  if (const cl::Event transfer = std::move(transfers_[half]); transfer() != nullptr)
    transfer.wait();
  return block_ + half * kHalfFloats;
}

void Staging::write(const Lines& lines, const cl::Buffer& to) {
  for (int64_t index = 0; index * kHalfFloats < lines.device_floats(); index++) {
    const Piece piece(lines, index);
    const int64_t half = writes_++ % 2;
    float* const staged = wait_for(half);
    for_each_run(lines, piece, staged, [](const float* on_host, float* in_half, int64_t count) {
      std::copy_n(on_host, count, in_half);
    });
    queue_.enqueueWriteBuffer(to, CL_FALSE, piece.first * kFloatBytes, piece.count * kFloatBytes,
                              staged, nullptr, &transfers_[half]);
    queue_.flush();
  }
}

void Staging::read(const cl::Buffer& from, const Lines& lines) {
  const int64_t pieces = ceil_div(lines.device_floats(), kHalfFloats);
  const auto fetch = [&](int64_t index) {
    const Piece piece(lines, index);
    queue_.enqueueReadBuffer(from, CL_FALSE, piece.first * kFloatBytes, piece.count * kFloatBytes,
                             wait_for(index % 2), nullptr, &transfers_[index % 2]);
    queue_.flush();
  };
  fetch(0);
  for (int64_t index = 0; index < pieces; index++) {
    if (index + 1 < pieces) fetch(index + 1);
    for_each_run(lines, Piece(lines, index), wait_for(index % 2),
                 [](float* on_host, const float* in_half, int64_t count) {
                   std::copy_n(in_half, count, on_host);
                 });
  }
}

}  // namespace sgemm
