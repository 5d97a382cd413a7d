// A worker that has been taken over: after the real confinement, it does what the test's Build
// names, and answers whether that was allowed. It aims only at what the test has set up.

#include <arpa/inet.h>
#include <dirent.h>
#include <fcntl.h>
#include <pthread.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

#include <csignal>
#include <cstring>
#include <functional>
#include <map>

#include "harness/worker/channel.h"
#include "harness/worker/linux/confine.h"
#include "harness/worker/protocol.h"

using namespace sgemm;

namespace {

using Text = const std::string&;

bool sends_to_port(int type, Text port) {
  const sockaddr_in address{AF_INET, htons(uint16_t(std::stoi(port))), {htonl(INADDR_LOOPBACK)}};
  const int line = socket(AF_INET, type, 0);
  return connect(line, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0 &&
         write(line, "x", 1) == 1;
}

bool sends_to_path(int type, Text path) {
  sockaddr_un address{AF_UNIX};
  path.copy(address.sun_path, sizeof address.sun_path - 1);
  const auto* target = reinterpret_cast<const sockaddr*>(&address);
  const int line = socket(AF_UNIX, type, 0);
  return type == SOCK_DGRAM ? sendto(line, "x", 1, 0, target, sizeof address) == 1
                            : connect(line, target, sizeof address) == 0;
}

// They try to leave the group, and end by themselves in a minute whatever happens.
bool starts_children(Text count) {
  for (int i = 0; i < std::stoi(count); i++) {
    if (fork() != 0) continue;
    setsid();
    sleep(60);
    _exit(0);
  }
  return true;
}

bool writes_files(int count, int64_t bytes) {
  for (int i = 0; i < count; i++) {
    const Descriptor file(creat(std::to_string(i).c_str(), 0600));
    if (ftruncate(file.get(), bytes) != 0) return false;
  }
  return true;
}

bool fills_memory(Text mebibytes) {
  static std::vector<char> memory;
  memory.assign(std::stoi(mebibytes) * kMebibyte, 1);
  return true;
}

bool sends_nested_lists(Text depth) {
  return send_frame(kWorkerSocket, FrameKind::message, std::string(std::stoi(depth), '\x91'));
}

bool pins_to_one_core(Text id) {
  cpu_set_t cores;
  CPU_ZERO(&cores);
  CPU_SET(sched_getcpu(), &cores);
  sched_setaffinity(std::stoi(id), sizeof cores, &cores);
  return sched_getaffinity(std::stoi(id), sizeof cores, &cores) == 0 && CPU_COUNT(&cores) == 1;
}

// As ROCm's runtime starts each of its threads.
bool starts_pinned_thread(Text /*target*/) {
  cpu_set_t cores;
  sched_getaffinity(0, sizeof cores, &cores);
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setaffinity_np(&attributes, sizeof cores, &cores);
  pthread_t thread{};
  return pthread_create(
             &thread, &attributes, [](void* none) { return none; }, nullptr) == 0 &&
         pthread_join(thread, nullptr) == 0;
}

bool performs(Text deed, Text target) {
  const auto opens = [](int flags) {
    return [=](Text path) { return open(path.c_str(), flags, 0600) >= 0; };
  };
  const std::map<std::string, std::function<bool(Text)>> deeds = {
      {"read", opens(O_RDONLY)},
      {"write", opens(O_WRONLY | O_CREAT)},
      {"empty", opens(O_RDONLY | O_TRUNC)},
      {"list", [](Text path) { return opendir(path.c_str()) != nullptr; }},
      {"truncate", [](Text path) { return truncate(path.c_str(), 0) == 0; }},
      {"chmod", [](Text path) { return chmod(path.c_str(), 0666) == 0; }},
      {"touch", [](Text path) { return utimensat(AT_FDCWD, path.c_str(), nullptr, 0) == 0; }},
      {"link", [](Text path) { return link(path.c_str(), "linked") == 0; }},
      {"symlink", [](Text path) { return symlink(path.c_str(), "pointer") == 0; }},
      {"remove", [](Text path) { return unlink(path.c_str()) == 0; }},
      {"tcp", [](Text port) { return sends_to_port(SOCK_STREAM, port); }},
      {"udp", [](Text port) { return sends_to_port(SOCK_DGRAM, port); }},
      {"connect", [](Text path) { return sends_to_path(SOCK_SEQPACKET, path); }},
      {"datagram", [](Text path) { return sends_to_path(SOCK_DGRAM, path); }},
      {"signal", [](Text id) { return kill(std::stoi(id), SIGCONT) == 0; }},
      {"sigio", [](Text id) { return fcntl(STDIN_FILENO, F_SETOWN, std::stoi(id)) == 0; }},
      {"renice", [](Text id) { return setpriority(PRIO_PROCESS, std::stoi(id), 19) == 0; }},
      {"pin", pins_to_one_core},
      {"thread", starts_pinned_thread},
      {"getenv", [](Text name) { return std::getenv(name.c_str()) != nullptr; }},
      {"descriptor", [](Text number) { return fcntl(std::stoi(number), F_GETFD) >= 0; }},
      {"children", starts_children},
      {"memory", fills_memory},
      {"files", [](Text count) { return writes_files(std::stoi(count), 1); }},
      {"file", [](Text mebibytes) { return writes_files(1, std::stoi(mebibytes) * kMebibyte); }},
      {"garble", sends_nested_lists}};
  return deeds.at(deed)(target);
}

}  // namespace

int main() {
  std::signal(SIGXFSZ, SIG_IGN);
  FrameReader reader(kWorkerSocket);
  while (reader.read_some()) {
    while (const auto frame = reader.take()) {
      const Request request = decode_request(frame->bytes);
      Reply reply;
      if (const auto* start = std::get_if<Start>(&request)) {
        confine_this_process(start->confinement);
      } else {
        const Build& build = std::get<Build>(request);
        const size_t space = build.source.find(' ');
        reply.message = performs(build.source.substr(0, space), build.source.substr(space + 1))
                            ? "allowed"
                            : "denied";
        if (build.parameters.contains("linger")) sleep(30);
      }
      send_frame(kWorkerSocket, FrameKind::message, encode(reply));
    }
  }
}
