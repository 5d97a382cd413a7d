#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/descriptor.h"

namespace sgemm {

// The number that the socket to the parent has in a worker.
constexpr int kWorkerSocket = 3;

enum class FrameKind : uint32_t { message, guard_hit };

struct Frame {
  FrameKind kind = FrameKind::message;
  std::string bytes;
  std::vector<Descriptor> descriptors;
};

// Sends up to three descriptors along. Returns false if the other end is gone. It allocates
// nothing, so a signal handler may call it.
bool send_frame(int socket, FrameKind kind, std::string_view bytes,
                const std::vector<int>& descriptors = {});

// Puts frames together from a stream socket.
class FrameReader {
 public:
  explicit FrameReader(int socket, bool takes_descriptors = true)
      : socket_(socket), takes_descriptors_(takes_descriptors) {}

  // Reads once, and blocks only if nothing has arrived. Returns false if the other end is gone.
  bool read_some();
  std::optional<Frame> take();

 private:
  int socket_;
  bool takes_descriptors_;
  std::string pending_;
  std::vector<Descriptor> descriptors_;
};

}  // namespace sgemm
