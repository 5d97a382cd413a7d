#include "harness/worker/channel.h"

#include <sys/socket.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <utility>

namespace sgemm {
namespace {

struct Header {
  FrameKind kind;
  uint32_t length;
};

constexpr size_t kMostDescriptors = 3;
constexpr size_t kLongestFrame = size_t{64} << 20;

struct alignas(cmsghdr) Control {
  std::array<char, CMSG_SPACE(kMostDescriptors * sizeof(int))> bytes{};
};

}  // namespace

bool send_frame(int socket, FrameKind kind, std::string_view bytes,
                const std::vector<int>& descriptors) {
  Header header{kind, static_cast<uint32_t>(bytes.size())};
  iovec part{&header, sizeof header};
  msghdr message{.msg_iov = &part, .msg_iovlen = 1};
  Control control;
  if (descriptors.size() > kMostDescriptors) return false;
  if (!descriptors.empty()) {
    const size_t size = descriptors.size() * sizeof(int);
    const cmsghdr rights{
        .cmsg_len = CMSG_LEN(size), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
    std::memcpy(control.bytes.data(), &rights, sizeof rights);
    std::memcpy(&control.bytes[CMSG_LEN(0)], descriptors.data(), size);
    message.msg_control = control.bytes.data();
    message.msg_controllen = CMSG_SPACE(size);
  }
  if (sendmsg(socket, &message, MSG_NOSIGNAL) != sizeof header) return false;
  while (!bytes.empty()) {
    const ssize_t count = send(socket, bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (count < 0 && errno != EINTR) return false;
    if (count > 0) bytes.remove_prefix(count);
  }
  return true;
}

bool FrameReader::read_some() {
  std::array<char, 16384> chunk{};
  iovec part{chunk.data(), chunk.size()};
  Control control;
  msghdr message{.msg_iov = &part,
                 .msg_iovlen = 1,
                 .msg_control = control.bytes.data(),
                 .msg_controllen = takes_descriptors_ ? control.bytes.size() : 0};
  const ssize_t count = recvmsg(socket_, &message, MSG_CMSG_CLOEXEC);
  if (count <= 0) return count < 0 && errno == EINTR;
  pending_.append(chunk.data(), count);
  const cmsghdr* rights = CMSG_FIRSTHDR(&message);
  if (rights != nullptr && rights->cmsg_type == SCM_RIGHTS) {
    for (size_t at = CMSG_LEN(0); at < rights->cmsg_len; at += sizeof(int)) {
      int number = 0;
      std::memcpy(&number, &control.bytes[at], sizeof number);
      descriptors_.emplace_back(number);
    }
  }
  return pending_.size() <= kLongestFrame;
}

std::optional<Frame> FrameReader::take() {
  Header header{};
  if (pending_.size() < sizeof header) return std::nullopt;
  std::memcpy(&header, pending_.data(), sizeof header);
  if (pending_.size() < sizeof header + header.length) return std::nullopt;
  Frame frame{header.kind, pending_.substr(sizeof header, header.length),
              std::exchange(descriptors_, {})};
  pending_.erase(0, sizeof header + header.length);
  return frame;
}

}  // namespace sgemm
